"""The parts of caret that GNU R takes from further packages, against their definitions in plain R."""


def holds(run, code):
    assert run(f"suppressMessages(library(caret))\n{code}").split() == ["[1]", "TRUE"]


def test_naive_bayes_multiplies_normal_or_kernel_densities(run):
    holds(
        run,
        """
        new <- data.frame(Sepal.Length = 5.6, Sepal.Width = 3)
        shares <- function(height) proportions(sapply(split(iris[1:2], iris$Species),
          function(part) height(part[[1]], new[[1]]) * height(part[[2]], new[[2]])))
        trained <- function(usekernel) unlist(predict(train(iris[1:2], iris$Species, method = "nb",
          tuneGrid = data.frame(fL = 0, usekernel, adjust = 2), trControl = trainControl("none")),
          new, type = "prob"))
        all.equal(c(trained(FALSE), trained(TRUE)), c(
          shares(function(x, at) dnorm(at, mean(x), sd(x))),
          shares(function(x, at) approx(density(x, adjust = 2), xout = at)$y)))
        """,
    )


def test_gaps_are_filled_from_the_nearest_complete_rows(run):
    holds(
        run,
        """
        z <- scale(airquality[1:4]); complete <- na.omit(z)
        near <- order(colSums((t(complete[, 3:4]) - z[5, 3:4])^2))[1:3]
        filled <- predict(preProcess(airquality[1:4], "knnImpute", k = 3), airquality[1:4])
        all.equal(unlist(filled[5, ]), c(colMeans(complete[near, 1:2]), z[5, 3:4]))
        """,
    )


def test_areas_under_the_curves(run):
    holds(
        run,
        """
        d <- data.frame(obs = factor(c("a", "b", "a", "a", "b")), a = c(0.9, 0.8, 0.7, 0.4, 0.1))
        d <- transform(d, b = 1 - a, pred = factor(ifelse(a > 0.5, "a", "b")))
        all.equal(unname(c(prSummary(d, c("a", "b")), multiClassSummary(d, c("a", "b"))["AUC"])),
          c((1/2 + 2/3) / 6 + (2/3 + 3/4) / 6, 2/3, 2/3, 2/3, 4/6))
        """,
    )


def test_weighted_neighbours_predict_as_their_own_package_does(run):
    holds(
        run,
        """
        fit <- train(mpg ~ wt + hp, mtcars, method = "kknn", trControl = trainControl("cv", 2))
        own <- kknn::train.kknn(mpg ~ wt + hp, mtcars, kmax = fit$bestTune$kmax)
        all.equal(predict(fit, mtcars), predict(own, mtcars))
        """,
    )

"""kknn against the published method, written in plain R."""

import subprocess
import sys

SCRIPT = """
library(kknn)
train <- mtcars[1:24, ]; test <- mtcars[25:32, ]; used <- c("wt", "qsec")
spread <- sapply(train[used], sd)
kernels <- list(triangular = function(d) 1 - d, inv = function(d) 1 / d,
                optimal = function(d) (2 - (2 * 1:5 - 1) / 5) / 5)
for (kernel in names(kernels)) {
  expected <- apply(test[used], 1, function(row) {
    d <- sqrt(colSums(((t(train[used]) - row) / spread)^2)); near <- order(d)
    weighted.mean(train$mpg[near[1:5]], kernels[[kernel]](d[near[1:5]] / d[near[6]]))
  })
  fit <- kknn(mpg ~ wt + qsec, train, test, k = 5, kernel = kernel)
  stopifnot(all.equal(fitted(fit), unname(expected)))
}
left_out <- sapply(1:24, function(i)
  fitted(kknn(mpg ~ wt + qsec, train[-i, ], train[i, ], k = 3, scale = FALSE)))
tuned <- train.kknn(mpg ~ wt + qsec, train, kmax = 4, kernel = c("optimal", "inv"), scale = FALSE)
stopifnot(all.equal(tuned$MEAN.SQU[3, "optimal"], mean((left_out - train$mpg)^2)))
best <- tuned$best.parameters
stopifnot(paste("Best k:", best$k) %in% capture.output(tuned), identical(predict(tuned, test),
  fitted(kknn(mpg ~ wt + qsec, train, test, k = best$k, kernel = best$kernel, scale = FALSE))))
set.seed(1); first <- sample(3, 24, TRUE) == 1
set.seed(1); folded <- cv.kknn(mpg ~ wt, train, kcv = 3, k = 2)[[1]]
stopifnot(folded[first, "yhat"] == fitted(kknn(mpg ~ wt, train[!first, ], train[first, ], k = 2)))
mixed <- transform(mtcars, cyl = factor(cyl), gear = ordered(gear))
dummies <- model.matrix(~ 0 + cyl, mixed); spread <- sqrt(mean(apply(dummies, 2, var)))
apart <- sqrt(colSums((t(dummies) - dummies[1, ])^2) / spread^2 / 3 + (mixed$wt - mixed$wt[1])^2 / var(mixed$wt))
fit <- kknn(gear ~ cyl + wt, mixed, mixed[1, ], k = 15, kernel = "rectangular")
stopifnot(all.equal(c(fit$D), unname(sort(apart)[1:15])), fit$response == "ordinal",
  fitted(fit) == sort(mixed$gear[order(apart)[1:15]])[8])
fit <- kknn(Species ~ ., iris, iris[c(1, 51, 101), -5], k = 1)
cat(as.character(predict(fit)), fit$CL, diag(predict(fit, type = "prob")))
"""


def test_follows_the_published_method():
    run = subprocess.run(
        [sys.executable, "-m", "rlite", "-e", SCRIPT], capture_output=True, text=True, check=False
    )
    assert run.stdout == "setosa versicolor virginica " * 2 + "1 1 1", run.stderr

"""The reference R has no mosaic, so each result is compared with plain R's way to the same value."""

import pytest

SAME = [
    ("mean(mpg ~ cyl, data = mtcars)", "c(tapply(mtcars$mpg, mtcars$cyl, base::mean))"),
    ("sd(~ mpg | am, data = mtcars)", "c(tapply(mtcars$mpg, mtcars$am, stats::sd))"),
    ("median(mpg, data = mtcars)", "stats::median(mtcars$mpg)"),
    ("mean(~ Ozone, airquality, na.rm = TRUE)", "base::mean(airquality$Ozone, na.rm = TRUE)"),
    ("cor(mpg ~ wt, data = mtcars)", "stats::cor(mtcars$mpg, mtcars$wt)"),
    ("c(max(1, 5, 3), sum(), var(1:3))", "c(5, 0, 1)"),
    ("favstats(mpg ~ am, data = mtcars)$Q3", "as.vector(tapply(mtcars$mpg, mtcars$am, stats::quantile, 0.75))"),
    ("favstats(~ Ozone, airquality)$missing", "37"),
    ("tally(~ cyl + am, data = mtcars)", "with(mtcars, table(cyl, am))"),
    ("tally(am ~ cyl, mtcars, format = 'proportion')", "proportions(with(mtcars, table(am, cyl)), 2)"),
    ("prop(~ mpg > 20, data = mtcars)", "c(prop_TRUE = 14 / 32)"),
    ("as.data.frame(count(mtcars, cyl))", "as.data.frame(dplyr::count(mtcars, cyl))"),
    ("(mtcars %>% group_by(am) %>% tally())$n", "c(19, 13)"),
    ("(mtcars %>% group_by(am) %>% summarise(m = mean(mpg)))$m", "as.vector(tapply(mtcars$mpg, mtcars$am, base::mean))"),
    ("df_stats(mpg ~ am, mtcars, mean, top = max)[-1]", "data.frame(am = 0:1, mean = c(325.8 / 19, 317.1 / 13), top = c(24.4, 33.9))"),
    ("df_stats(~ mpg, mtcars)$Q3", "22.8"),
    ("c(table(ntiles(1:9)))", "c(`1st` = 3, `2nd` = 3, `3rd` = 3)"),
    ("t.test(~ mpg, data = mtcars, mu = 20)[1:4]", "stats::t.test(mtcars$mpg, mu = 20)[1:4]"),
    ("t.test(mpg ~ am, data = mtcars)", "stats::t.test(mpg ~ am, data = mtcars)"),
    ("t.test(precip, rivers)", "stats::t.test(precip, rivers)"),
    ("cor.test(mpg ~ wt, data = mtcars)", "with(mtcars, stats::cor.test(mpg, wt))"),
    ("pval(prop.test(~ am, data = mtcars, p = 0.3))", "c(p.value = stats::prop.test(13, 32, 0.3)$p.value)"),
    ("stat(prop.test(vs ~ am, mtcars))", "stats::prop.test(c(7, 7), c(19, 13))$statistic"),
    ("binom.test(~ Species, iris, success = 'virginica')$conf.int", "stats::binom.test(50, 150)$conf.int"),
    ("binom.test(3, 10)", "stats::binom.test(3, 10)"),
    ("confint(t.test(precip))$lower", "stats::t.test(precip)$conf.int[1]"),
    ("TukeyHSD(lm(weight ~ group, PlantGrowth))$group", "TukeyHSD(aov(weight ~ group, PlantGrowth))$group"),
    ("c(relrisk(rbind(1:2, 3:4)), oddsRatio(rbind(1:2, 3:4)))", "c(9 / 7, 1.5)"),
    (
        "unname(unlist(confint(do(40) * mean(~ dist, data = resample(cars)))[c(2, 3, 6)]))",
        "c(unname(stats::quantile(replicate(40, base::mean(base::sample(cars$dist, replace = TRUE))), c(0.025, 0.975))), 42.98)",
    ),
    ("c(xpnorm(1, mean = 2, sd = 3), xqt(0.9, df = 4), xpbinom(3, 10, 0.5))", "c(pnorm(1, 2, 3), qt(0.9, 4), pbinom(3, 10, 0.5))"),
    ("cdist('t', 0.9, df = 3)", "qt(c(0.05, 0.95), 3)"),
    ("qdata(~ mpg, 0.3, data = mtcars)", "stats::quantile(mtcars$mpg, 0.3)"),
    ("c(pdata(~ mpg, 20, data = mtcars), cdata(~ mpg, 0.5, data = mtcars)$upper)", "c(18 / 32, 22.8)"),
    ("layer_data(plotModel(lm(dist ~ speed, cars)), 2)$y", "unname(fitted(lm(dist ~ speed, cars)))"),
    (
        "layer_data(gf_point(mpg ~ wt | am, color = ~ factor(cyl), size = 3, data = mtcars))",
        "layer_data(ggplot(mtcars, aes(wt, mpg, colour = factor(cyl))) + geom_point(size = 3) + facet_wrap(~am))",
    ),
    (
        "layer_data(mtcars %>% gf_point(mpg ~ wt | am ~ vs) %>% gf_lm() %>% gf_labs(x = 'a'), 2)",
        "layer_data(ggplot(mtcars, aes(wt, mpg)) + geom_smooth(method = lm, formula = y ~ x, se = FALSE) + facet_grid(am ~ vs))",
    ),
    ("layer_data(gf_percents(~ factor(am), data = mtcars))$y", "c(19, 13) / 0.32"),
    ("layer_data(gf_errorbar(speed + dist ~ speed, data = cars))$ymax", "cars$dist"),
    ("histogram(~ speed, cars, width = 10)$options$breaks", "c(-5, 5, 15, 25)"),
    ("count(~ am, data = mtcars)", "c(n_1 = 13)"),
    ("diffmean(extra ~ group, data = sleep)", "c(diffmean = 1.58)"),
    ("resample(letters)", "base::sample(letters, replace = TRUE)"),
    ("resample(cars)[1:2]", "cars[base::sample(50, replace = TRUE), ]"),
    ("shuffle(1:9)", "base::sample(9)"),
    ("shuffle(1:6, groups = c(1, 1, 1, 2, 2, 2))", "c(base::sample(3), 3 + base::sample(3))"),
    ("(do(5) * mean(resample(precip)))$mean", "replicate(5, base::mean(base::sample(precip, replace = TRUE)))"),
    ("(do(4) * rflip(10))$heads", "replicate(4, base::sum(rbinom(10, 1, 0.5)))"),
    ("(do(3) * t.test(rnorm(5)))$p.value", "replicate(3, t.test(rnorm(5))$p.value)"),
    ("(function(n) do(2) * c(a = n, b = -n))(3)$b", "c(-3, -3)"),
    ("rsquared(lm(mpg ~ wt - 1, mtcars, weights = hp))", "summary(lm(mpg ~ wt - 1, mtcars, weights = hp))$r.squared"),
    ("makeFun(a * x^2 ~ x, a = 2)(1:3)", "c(2, 8, 18)"),
    ("makeFun(lm(log(dist) ~ speed, cars))(speed = 9)", "exp(predict(lm(log(dist) ~ speed, cars), list(speed = 9)))"),
    ("makeFun(glm(am ~ wt, binomial, mtcars))(3)", "predict(glm(am ~ wt, binomial, mtcars), list(wt = 3), type = 'response')"),
]  # fmt: skip


@pytest.mark.parametrize(("mosaic", "plain"), SAME)
def test_agrees_with_plain_r(run, mosaic, plain):
    run(f"library(mosaic); set.seed(1); ours <- {mosaic}; set.seed(1); theirs <- {plain}")
    assert run("cat(all.equal(ours, theirs))") == "TRUE"


def test_a_linear_model_gives_its_coefficients_and_fit(run):
    run(
        "library(mosaic); fits <- do(2) * lm(dist ~ speed, cars); s <- summary(lm(dist ~ speed, cars))"
    )
    assert run("cat(names(fits))") == "Intercept speed sigma r.squared F numdf dendf"
    expected = "c(coef(s)[, 1], s$sigma, s$r.squared, s$fstatistic)"
    assert run(f"cat(all.equal(unname(unlist(fits[2, ])), unname({expected})))") == "TRUE"


def test_the_expression_runs_exactly_n_times(run):
    assert run("library(mosaic); k <- 0; cat((do(3) * (k <- k + 1))$result, k)") == "1 2 3 3"


def test_a_level_that_a_run_did_not_see_counts_as_zero(run):
    run("library(mosaic); k <- 0; counts <- do(2) * table(c('a', 'b')[k <- k + 1])")
    assert run("cat(counts$a, counts$b)") == "1 0 0 1"


def test_data_frames_are_stacked(run):
    assert (
        run("library(mosaic); d <- do(2) * head(cars, 2); cat(d$dist, d$.index)")
        == "2 10 2 10 1 1 2 2"
    )

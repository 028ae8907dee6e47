#: t-test-forms
t.test(sleep$extra); t.test(extra ~ 1, sleep, mu = 1, alternative = "l")
t.test(Pair(extra[1:10], extra[11:20]) ~ 1, data = sleep)
t.test(mpg ~ am, mtcars, subset = cyl > 4, var.equal = TRUE, conf.level = 0.9)
t.test(c(1, NA, 4, 6), c(2, 9, NA, 3), paired = TRUE)
str(t.test(1:10, c(7:20, 200)))
f <- function(d) t.test(len ~ supp, d)$conf.int; f(ToothGrowth)
print(t.test(1:10), digits = 4, prefix = "")
#: t-test-refusals
m <- function(e) tryCatch(e, error = conditionMessage)
m(t.test(1)); m(t.test(1:3, 2)); m(t.test(1:3, 1:4, paired = TRUE)); m(t.test(1:3, paired = TRUE))
m(t.test(mpg ~ cyl, mtcars)); m(t.test(extra ~ group, sleep, paired = TRUE))
m(t.test(1:5, conf.level = 2)); m(t.test(1:5, mu = 1:2)); m(t.test(mpg ~ am + vs, mtcars))
t.test(c(0, 0, 0))$p.value
#: one-way-tests
oneway.test(count ~ spray, InsectSprays, var.equal = TRUE); oneway.test(len ~ supp * dose, ToothGrowth)
str(kruskal.test(Ozone ~ Month, airquality)); kruskal.test(list(1:4, c(2, 9, 9), 5:7))
kruskal.test(PlantGrowth$weight, PlantGrowth$group)
str(bartlett.test(count ~ spray, InsectSprays)); str(fligner.test(InsectSprays$count, InsectSprays$spray))
bartlett.test(list(lm(mpg ~ wt, mtcars), lm(mpg ~ hp, mtcars)))
#: tests-of-spread
str(var.test(mtcars$mpg, mtcars$qsec, ratio = 4, alternative = "g"))
var.test(lm(mpg ~ wt, mtcars), lm(mpg ~ 1, mtcars), alternative = "less")
mood.test(len ~ supp, ToothGrowth); mood.test(c(1.2, 5, 3.3, 9), c(4, 4.4, 5.1, 6, 3.9), "g")
#: blocked-designs
y <- matrix(c(5, 4, 7, 10, 1, 3, 1, 0, 16, 12, 22, 22, 5, 4, 3, 5, 10, 9, 7, 13), 5, byrow = TRUE)
str(friedman.test(y)); quade.test(y)
d <- data.frame(y = c(y), g = c(col(y)), b = c(row(y)))
friedman.test(y ~ g | b, d); quade.test(d$y, d$g, d$b)
#: wilcoxon-exact-and-approximate
set.seed(1); x <- rnorm(12); y <- rnorm(9, 1); u <- round(rnorm(60), 1); v <- round(rnorm(55, 0.3), 1)
for (a in c("two.sided", "less", "greater")) for (e in c(TRUE, FALSE))
  for (r in list(wilcox.test(x, y, a, exact = e, conf.int = TRUE), wilcox.test(x, NULL, a, 0.1, exact = e, conf.int = TRUE),
                 wilcox.test(u, v, a, correct = e, conf.int = TRUE), wilcox.test(u, NULL, a, correct = e, conf.int = TRUE)))
    cat(r$method, r$statistic, r$p.value, r$conf.int, attr(r$conf.int, "conf.level"), r$estimate, "\n")
str(wilcox.test(x[1:9], y, paired = TRUE, conf.int = TRUE))
#: wilcoxon-warnings
w <- function(e) withCallingHandlers(print(e), warning = function(w) { cat(conditionMessage(w), "\n"); invokeRestart("muffleWarning") })
w(wilcox.test(c(0, 1, 1, 2, -3, 5), conf.int = TRUE)); w(wilcox.test(c(1, 2, 2), c(2, 5, 6), conf.int = TRUE))
w(wilcox.test(c(1, 2, 4), conf.int = TRUE)); w(wilcox.test(1:2, 3:4, conf.int = TRUE)); w(wilcox.test(c(0, 0)))
w(wilcox.test(c(1, 1, 2), conf.int = TRUE))
#: correlation-tests
set.seed(2)
for (n in c(5, 9, 10, 30, 60)) { x <- rnorm(n); y <- x + 2 * rnorm(n)
  for (m in c("p", "k", "s")) for (a in c("t", "l", "g")) with(cor.test(x, y, a, m), cat(n, statistic, p.value, estimate, "\n")) }
cor.test(~ mpg + wt, mtcars, method = "k", exact = FALSE, continuity = TRUE)
cor.test(mtcars$mpg, mtcars$hp, method = "s", exact = FALSE, continuity = TRUE)
str(cor.test(airquality$Ozone, airquality$Wind, "less")); cor.test(1:3, c(1, 3, 2))
#: shapiro-sizes
set.seed(3); for (n in c(3, 4, 5, 6, 11, 12, 50, 5000)) with(shapiro.test(rt(n, 8)), cat(n, statistic, p.value, "\n"))
#: kolmogorov-smirnov
set.seed(4); x <- rnorm(30); y <- runif(25); u <- round(rnorm(20), 1); v <- round(rnorm(15, 1), 1)
for (a in c("two.sided", "less", "greater")) for (e in c(TRUE, FALSE))
  for (r in suppressWarnings(list(ks.test(x, y, alternative = a, exact = e), ks.test(u, v, alternative = a, exact = e),
                 ks.test(x, pnorm, 0.2, sd = 2, alternative = a, exact = e), ks.test(y, "punif", alternative = a, exact = e))))
    cat(r$method, r$alternative, r$statistic, r$p.value, "\n")
str(ks.test(x, y)); str(ks.test(x, "pnorm")); ks.test(extra ~ group, sleep)
ks.test(u, v, exact = FALSE, simulate.p.value = TRUE, B = 200); runif(1)
#: chi-squared-forms
str(suppressWarnings(chisq.test(mtcars$am, mtcars$cyl))); str(chisq.test(table(iris$Species)))
str(chisq.test(c(a = 20, b = 30), p = c(1, 2), rescale.p = TRUE))
chisq.test(data.frame(a = c(12, 30), b = c(20, 18)))$expected
set.seed(5); chisq.test(table(mtcars$cyl, mtcars$gear), simulate.p.value = TRUE, B = 300)
chisq.test(matrix(c(5, 3, 2, 6), 2), simulate.p.value = TRUE, B = 300)$p.value
str(chisq.test(c(3, 8, 4), simulate.p.value = TRUE, B = 300)[1:4]); runif(1)
#: fisher-tables
m <- matrix(c(2, 10, 15, 3), 2)
for (a in c("t", "l", "g")) with(fisher.test(m, alternative = a, or = 0.1), cat(p.value, conf.int, estimate, "\n"))
fisher.test(matrix(c(5, 0, 1, 4), 2)); str(fisher.test(mtcars$am, mtcars$vs))
set.seed(6)
for (d in list(c(2, 3), c(3, 3), c(2, 7), c(4, 4), c(5, 3))) print(fisher.test(matrix(rpois(prod(d), 3), d[1]))$p.value)
fisher.test(table(mtcars$carb, mtcars$am), simulate.p.value = TRUE, B = 300); runif(1)
#: paired-and-stratified-tables
str(mcnemar.test(matrix(c(794, 86, 150, 570), 2))); mcnemar.test(matrix(c(9, 2, 4, 3, 8, 1, 7, 5, 6), 3))
mcnemar.test(mtcars$am, mtcars$vs, correct = FALSE)
mantelhaen.test(UCBAdmissions); mantelhaen.test(UCBAdmissions, exact = TRUE, alternative = "less")
mantelhaen.test(HairEyeColor); with(mtcars, mantelhaen.test(am, vs, carb > 2, "g", correct = FALSE))
#: proportion-tests
str(prop.test(15, 50)); prop.test(0, 20, 0.3, "less"); prop.test(c(15, 25), c(50, 50), alternative = "g", correct = FALSE)
x <- c(83, 90, 129, 70); n <- c(86, 93, 136, 82); p <- c(0.5, 0.4)
str(prop.test(x, n)); prop.test(c(15, 25), c(50, 50), p); str(prop.trend.test(x, n)); prop.test(table(mtcars$am))
prop.test(table(mtcars$am, mtcars$vs)); prop.test(15, 50, p = 1/3)
#: exact-binomial-and-poisson
str(binom.test(c(682, 243), p = 3/4)); binom.test(19, 20, 0.6, "g"); binom.test(table(mtcars$am))
for (x in c(0, 3, 6, 15, 20)) cat(binom.test(x, 20, 0.3)$p.value, poisson.test(x, 2, 3.2)$p.value, "\n")
poisson.test(137, 24.19893); poisson.test(10, alternative = "l"); poisson.test(c(11, 23), c(800, 3011))
#: adjusted-p-values
p <- c(a = 0.01, b = 0.04, c = NA, d = 0.03, e = 0.2, f = 0.011, g = 0.04)
sapply(p.adjust.methods, p.adjust, p = p); p.adjust(p, "hommel", 10); p.adjust(p, n = 20); p.adjust(numeric())
#: pairwise-tests
with(airquality, pairwise.t.test(Ozone, Month, "bonf")); with(airquality, pairwise.t.test(Ozone, Month, pool.sd = FALSE))
with(ToothGrowth, pairwise.t.test(len, dose, paired = TRUE, alternative = "g"))
with(InsectSprays, pairwise.wilcox.test(count, spray, "BH", exact = FALSE))
suppressWarnings(pairwise.prop.test(c(83, 90, 129, 70), c(86, 93, 136, 82)))
#: power-calculations
power.t.test(20, 1); power.t.test(20, power = 0.9, type = "paired", alternative = "one")
power.t.test(c(10, 20, 40), 0.5, type = "one", strict = TRUE)
power.t.test(20, 1, NULL, power = 0.8)$sd; power.t.test(20, 1, 1, NULL, 0.8)$sig.level
power.prop.test(p1 = 0.5, p2 = 0.75, power = 0.9); power.prop.test(50, 0.5, power = 0.9, strict = TRUE)$p2
power.anova.test(4, 5, 1, 3); power.anova.test(4, NULL, 1, 3, power = 0.8)
tryCatch(power.t.test(20), error = conditionMessage)
#: ansari-bradley
set.seed(7)
for (n in 8:9) for (a in c("t", "l", "g")) { x <- rnorm(n); y <- rnorm(11, sd = 2)
  cat(ansari.test(x, y, a)$p.value, ansari.test(x, y, a, FALSE)$p.value, ansari.test(round(x), round(y), a, FALSE)$p.value, "\n") }
ansari.test(len ~ supp, ToothGrowth, exact = FALSE)
#: fisher-random-tables
set.seed(8)
p <- replicate(60, { r <- sample(2:4, 1); k <- sample(3:5, 1); fisher.test(matrix(rpois(r * k, 3 * runif(r * k)^2 + 0.3), r))$p.value })
sprintf("%.6g", p); fisher.test(diag(20, 3))$p.value; fisher.test(matrix(4, 3, 3))$p.value
#: signed-rank-p-values-round-as-in-r
for (n in 6:8) print(format.pval(wilcox.test(1:n, alternative = "greater")$p.value, 4))
#: kruskal-ties-to-fifteen-digits
kruskal.test(c(0.1 + 0.2, 0.3, 0.5, 0.7 - 0.4, 1, 2), c(1, 2, 1, 2, 2, 1))

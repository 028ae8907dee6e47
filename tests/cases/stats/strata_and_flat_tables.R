#: contrasts_in_strata
options(contrasts = c("contr.helmert", "contr.poly"))
fit <- aov(yield ~ N * P * K + Error(block), npk)
eff.aovlist(fit)
se.contrast(aov(yield ~ block + N, npk), list(N == "0", N == "1"), data = npk)
with(npk, se.contrast(fit, list(N == "0", N == "1")))
aov(cbind(yield, root = sqrt(yield)) ~ N + Error(block), npk)
#: read.ftable
write.ftable(ftable(Titanic, row.vars = 1:3), file <- tempfile())
read.ftable(file)
writeLines(c("   Seen", "Sex Yes No", "M 1 2", "F 3 4"), file)
read.ftable(file)
read.ftable(file, skip = 2, row.var.names = "S", col.vars = list(A = c("y", "n")))
#: spherical_comparisons
y <- as.matrix(iris[1:12, 1:4])
names(dimnames(y)) <- c("plant", "part")
fit <- lm(y ~ gl(2, 6))
anova(fit, update(fit, ~1), update(fit, ~0), X = ~1, test = "Spherical")
SSD(fit)$SSD
estVar(SSD(fit))
identical(estVar(fit), estVar(SSD(fit)))
summary(aov(breaks ~ tension, warpbreaks), split = list(tension = 1:2))
format(ftable(table(a = c(1, 10), b = c("x", "yy"))), justify = "none", quote = FALSE)

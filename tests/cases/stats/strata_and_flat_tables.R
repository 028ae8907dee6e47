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

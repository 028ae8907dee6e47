#: searches-and-checks
suppressMessages(library(mgcv))
set.seed(0); d <- gamSim(1, n = 200)
fit <- gam(y ~ s(x0) + s(x1) + s(x2) + s(x3), data = d)
pdf(NULL); gam.check(fit); coef(fit)[2:10]
predict(fit, d[1:2, ], type = "iterms", se.fit = TRUE)
predict(fit, d[1:2, -2], exclude = "s(x0)", newdata.guaranteed = TRUE)
summary(fit, freq = TRUE)$p.table; head(cooks.distance(fit), 2); gam.vcomp(fit)
fit <- update(fit, . ~ s(x2) + s(x3), method = "REML"); fit$sp; fit$outer.info$iter
concurvity(fit, full = FALSE)$observed[-1, -1]
summary(update(fit, select = TRUE))
vis.gam(fit, n.grid = 8); vis.gam(fit, plot.type = "contour", too.far = 0.1)

#: bases-and-links
suppressMessages(library(mgcv))
set.seed(0); d <- gamSim(1, n = 200, verbose = FALSE); d$g <- gl(4, 50)
summary(gam(y ~ s(x0) + s(x2) + s(x0, x2), data = d, method = "REML"))
gam(y ~ te(x0, x2, bs = "tp") + te(x1, x3, bs = "ps"), data = d, method = "REML")
gam(y ~ te(x0, x1, x2, d = c(1, 2), k = c(5, 15)), data = d)
gam(y ~ s(x2, m = c(2, 0)) + x2, data = d); gam(y ~ s(x2), knots = list(x2 = 0:14 / 14), data = d)
gam(y ~ s(x0, id = 1) + s(x2, id = 1), data = d); gam(y ~ g + s(x2, by = g, id = 1), data = d)
gam(y ~ s(x0) + s(x2), min.sp = c(1, 0.1), data = d); gam(y ~ s(x2), offset = x1, data = d)
gam(y ~ s(x0) + s(x2), gamma = 1.4, method = "REML", data = d)
bam(y ~ s(x0) + s(x2), data = d)

#: counts-and-examples
suppressMessages(library(mgcv))
set.seed(0); for (example in 2:6) str(gamSim(example, n = 200))
set.seed(0); d <- gamSim(1, n = 200, verbose = FALSE)
set.seed(1); d$k <- rnbinom(200, mu = exp(d$f / 5), size = 3)
summary(gam(k ~ s(x1) + s(x2), family = nb(), data = d))
gam(k ~ s(x2), family = negbin(3), data = d); bam(k ~ s(x1) + s(x2), family = poisson, data = d)

#: set-up-and-draws
suppressMessages(library(mgcv))
setup <- gam(mpg ~ s(wt, k = 5), data = mtcars, fit = FALSE, sp = 0.1); dim(setup$X); gam(G = setup)
setup$lsp0 <- log(10); gam(G = setup)
set.seed(1); rmvn(2, 1:2, matrix(c(1, 0.5, 0.5, 2), 2))

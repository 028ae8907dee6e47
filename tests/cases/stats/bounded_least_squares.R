#: port
(fit <- nls(mpg ~ a + b / wt, mtcars, list(a = 6, b = 10), algorithm = "port", lower = c(5, 0)))
summary(fit)
names(fit)
round(confint(fit), 3)
nls(hp ~ a * disp / (b + disp), mtcars, c(a = 50, b = 5), algorithm = "port")
nls(mpg ~ a * exp(b * wt), mtcars, c(a = 30, b = 0), algorithm = "port", upper = list(a = 45, b = 1))
tryCatch(nls(mpg ~ a * wt, mtcars, c(a = 0), algorithm = "port", lower = 1), error = conditionMessage)
#: profiles
options(show.nls.convergence = FALSE)
(fit <- nls(demand ~ SSasympOrig(Time, A, lrc), BOD))
p <- profile(nls(mpg ~ a * exp(b * wt), mtcars, c(a = 40, b = -0.3)))
confint(p, "b", 0.9)
plot(p)
#: starting_values
signif(coef(nls(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), Theoph, subset = Subject == 4)), 4)
xy <- sortedXyData(c(1, 2, 4, 8, 16), c(2, 5, 7, 9, 9.5))
c(NLSstLfAsymptote(xy), NLSstRtAsymptote(xy), NLSstClosestX(xy, 3), NLSstClosestX(xy, 20))
signif(NLSstAsymptotic(xy), 4)

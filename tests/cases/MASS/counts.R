#: log_linear_selection
library(MASS)
fit <- loglm(~ Hair + Eye + Sex, HairEyeColor)
extractAIC(fit)
summary(fit)
dropterm(fit, test = "Chisq")
step(loglm(~ Hair * Eye * Sex, HairEyeColor), test = "Chisq")$lrt
#: each_row_is_a_cell
library(MASS)
d <- as.data.frame(HairEyeColor)
loglm(Freq ~ Hair + Eye, d)
loglm(Freq ~ Hair + Eye + Sex, d[-c(1, 7), ])
extractAIC(loglm(Freq ~ Hair + Eye, d[-3, ]))
#: theta_by_moments
library(MASS)
mu <- fitted(glm(Days ~ Sex, poisson, quine))
c(theta.md(quine$Days, mu, 144), theta.mm(quine$Days, mu, 144))
broom::glance(glm.nb(Days ~ Sex, quine))

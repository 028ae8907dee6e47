#: wald-intervals-leave-out-thresholds
fit <- MASS::polr(Sat ~ Infl + Cont, weights = Freq, data = MASS::housing, Hess = TRUE)
round(confint.default(fit), 4)

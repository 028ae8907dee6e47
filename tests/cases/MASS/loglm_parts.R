#: parts-on-request
library(MASS)
fit <- loglm(~ Hair + Eye, HairEyeColor[, , 1], param = FALSE)
names(fit)
names(update(fit, param = TRUE, fitted = TRUE))
coef(fit)$Eye
fitted(fit)[1, ]
residuals(fit)[1, ]

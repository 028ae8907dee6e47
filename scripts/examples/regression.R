# What do house prices around Boston depend on? (Harrison and Rubinfeld's 506 census tracts.)
library(MASS)

fit <- lm(log(medv) ~ rm + log(lstat) + crim + factor(chas), data = Boston)
summary(fit)

# Does the pupil-teacher ratio add anything?
anova(fit, update(fit, . ~ . + ptratio))

# The price of a six-room and of a seven-room house, in thousands of dollars
houses <- data.frame(rm = 6:7, lstat = 10, crim = 0.2, chas = 0)
round(exp(predict(fit, houses, interval = "prediction")), 1)

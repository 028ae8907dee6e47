# Six factors have 64 combinations. Sixteen well-chosen runs, on two days, find the ones that matter.
library(FrF2)
set.seed(6)

plan <- FrF2(16, factor.names = c("heat", "time", "stir", "acid", "salt", "size"),
             blocks = 2, block.name = "day")
summary(plan)

# A made-up process: heat helps, acid hurts, and everything is higher on the second day.
x <- desnum(plan)
yield <- 60 + 4 * x[, "heat"] - 3 * x[, "acid"] + 8 * (plan$day == 2) + rnorm(16)
plan <- add.response(plan, yield)

fit <- lm(yield ~ ., plan)
print(round(coef(summary(fit)), 3))
p <- drop1(fit, test = "F")[-(1:2), "Pr(>F)"]
active <- colnames(x)[p < 0.01]
cat("Active factors:", active, "\n")

# The design keeps the days apart from every factor, so blocking costs nothing and removes noise.
noise <- c(blocked = sigma(fit), unblocked = sigma(update(fit, . ~ . - day)))
print(round(noise, 2))

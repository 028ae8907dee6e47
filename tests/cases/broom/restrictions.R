#: linear_hypotheses
m <- lm(mpg ~ wt + hp, mtcars)
print(broom::tidy(car::linearHypothesis(m, c("wt = 2 * hp", "hp = 1"))), width = 200)
print(broom::tidy(car::linearHypothesis(m, "wt + hp = -1", test = "Chisq")), width = 200)
print(broom::tidy(car::linearHypothesis(glm(am ~ wt, binomial, mtcars), "wt")), width = 200)

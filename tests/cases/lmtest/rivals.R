#: cox_and_pe_tests
library(lmtest)
m <- lm(mpg ~ wt + hp, mtcars)
coxtest(m, lm(mpg ~ wt + qsec, mtcars))
petest(m, lm(log(mpg) ~ log(wt) + log(hp), mtcars))
petest(log(mpg) ~ log(wt), mpg ~ wt, data = mtcars)
#: harrison_mccabe
library(lmtest)
set.seed(1)
hmctest(dist ~ speed, data = cars)
hmctest(mpg ~ wt, point = 0.7, data = mtcars)
hmctest(lm(mpg ~ wt + hp, mtcars), point = 10, order.by = ~wt, data = mtcars, simulate.p = FALSE)
runif(1)

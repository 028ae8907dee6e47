#: permutations
library(modelr)
set.seed(1)
copies <- permute(head(mtcars[1:3], 4), 2, mpg)
copies
copies$perm[[1]]
as.data.frame(copies$perm[[1]])
#: formulas_in_turn
library(modelr)
formulas(~y, a = ~x, b = add_predictors(a, ~z))
fit_with(mtcars, lm, formulas(~mpg, a = ~wt))
seq_range(c(0.13, 0.92), by = 0.2, pretty = TRUE)

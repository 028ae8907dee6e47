#: names-of-deep-nestings
suppressMessages(library(lme4))
set.seed(1)
d <- expand.grid(a = gl(3, 1), b = gl(2, 1), c = gl(2, 1), r = 1:2)
effects <- ranef(suppressMessages(lmer(rnorm(24) ~ (1 | a/b/c), d)))
lapply(effects, function(each) head(rownames(each), 4))

#: brant_test
library(MASS)
people <- housing[rep(1:72, housing$Freq), ]
car::poTest(polr(Sat ~ Infl + Cont, people))
car::poTest(polr(factor(gear) ~ wt, mtcars))
car::poTest(polr(cut(Ozone, c(0, 15, 30, 60, 200)) ~ Wind + Temp, airquality))

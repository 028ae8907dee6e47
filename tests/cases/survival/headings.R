#: long_formulas_stay_on_one_line
library(survival)
d <- na.omit(lung)
anova(coxph(Surv(time, status) ~ age, d), coxph(Surv(time, status) ~ . - inst, d))

#: survival-times
library(survival)
y <- Surv(c(5, 8, 12.5, NA), c(1, 0, 1, 1))
y
str(unclass(y))
y[2:3]; y[, "time"]; length(y); is.na(y)
Surv(c(0, 2), c(2, 6), c(TRUE, FALSE))
Surv(c(1, NA, 3, 4), c(2, 2, NA, 4), type = "interval2")
Surv(1:3, c(0, 1, 0), type = "left")
summary(Surv(lung$time, lung$status))
names(data.frame(id = 1:4, y))
levels(strata(lung$sex, lung$ph.ecog))
with(aml, levels(strata(x)))

#: kaplan-meier
library(survival)
fit <- survfit(Surv(time, status) ~ x, aml)
fit
names(fit)
summary(fit)
summary(fit, times = c(0, 10, 30, 50))
names(summary(fit))
summary(fit)$table
print(fit, print.rmean = TRUE)
quantile(fit)
fit[2]
one <- survfit(Surv(time, status) ~ 1, lung, conf.type = "log-log")
one
summary(one, times = 365.25 * 1:2)
quantile(one, 0.5)
head(one$std.chaz)
survfit(Surv(time, status) ~ sex + ph.ecog, lung)
summary(survfit(Surv(start, stop, event) ~ 1, heart), times = c(10, 100))
pdf(NULL)
plot(fit, col = 1:2, mark.time = TRUE); lines(one, fun = "event")

#: log-rank
library(survival)
survdiff(Surv(time, status) ~ sex, lung)
survdiff(Surv(time, status) ~ ph.ecog + strata(sex), lung, rho = 1)
unclass(survdiff(Surv(futime, fustat) ~ rx, ovarian))

#: times-as-text
y <- survival::Surv(c(5, 8, 12.5), c(1, 0, 1))
format(y); as.character(y)

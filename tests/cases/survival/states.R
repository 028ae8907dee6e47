#: competing-risks
library(survival)
m <- transform(mgus2, etime = ifelse(pstat == 0, futime, ptime),
  event = factor(ifelse(pstat == 0, 2 * death, 1), 0:2, c("censor", "pcm", "death")))
y <- Surv(m$etime, m$event)[50:56]; y; levels(y); sort(y)
fit <- survfit(Surv(etime, event) ~ sex, m)
fit; dim(fit); fit$transitions; fit[1, ]; fit[, 2]
print(fit, rmean = 240, scale = 12)
summary(fit, times = c(12, 120)); summary(fit[, 2], times = 100)
pdf(NULL); print(plot(fit, col = 1:4))
rows <- finegray(Surv(etime, event) ~ age + sex, m, etype = "pcm"); dim(rows)
coxph(Surv(fgstart, fgstop, fgstatus) ~ age + sex, rows, weights = fgwt)

#: several-rows-of-a-subject
library(survival)
d <- data.frame(id = c(1, 1, 1, 2, 2, 3, 4, 4), a = c(0, 2, 5, 0, 3, 0, 0, 1),
  b = c(2, 5, 9, 3, 7, 8, 1, 6), s = c(1, 1, 0, 1, 1, 0, 0, 1))
fit <- survfit(Surv(a, b, s) ~ 1, d, id = id); fit
with(fit, cbind(time, n.risk, n.event, n.censor, surv, std.err, cumhaz, std.chaz, lower))
d$e <- factor(c(1, 2, 0, 1, 2, 0, 0, 2), 0:2, c("c", "ill", "dead"))
fit <- survfit(Surv(a, b, e) ~ 1, d, id = id)
fit; summary(fit); fit$transitions; fit$cumhaz

#: options-of-curves
library(survival)
summary(survfit(Surv(time, status) ~ sex, lung, weights = age / 60), times = 300)
print(survfit(Surv(time, status) ~ x, aml, start.time = 10), rmean = 40)
for (way in c("peto", "modified")) print(survfit(Surv(time, status) ~ 1, aml, conf.lower = way)$lower)
fit <- survfit(Surv(time, status) ~ x, aml)
survfit0(fit)$n.risk; median(Surv(aml$time, aml$status))
head(resid(fit, times = c(24, 48), type = "RMST"), 3); tail(pseudo(fit, times = 24), 3)
pdf(NULL); print(plot(fit, xmax = 40, conf.times = c(10, 20), fun = "event")); points(fit)
str(Surv(1:3, c(1, 0, 1))); rev(c(Surv(1, 0), Surv(2, 1)))

#: merged-histories
library(survival)
d <- tmerge(pbc[1:3, c("id", "age")], pbc[1:3, ], id = id, death = event(time, status))
d <- tmerge(d, pbcseq[1:9, ], id = id, bili = tdc(day, bili), k = cumtdc(day), e = event(day), ce = cumevent(day))
d; summary(d)

#: person-years-and-expected-survival
library(survival)
j <- transform(jasa[jasa$futime > 0, ], age = accept.dt - birth.dt)
survexp(futime ~ surgery, j, rmap = list(age = age, sex = "male", year = accept.dt), times = c(0, 100, 1000))
survexp(~ 1, j, rmap = list(age = age, sex = 2, year = accept.dt), times = 1:3 * 3652, ratetable = survexp.mn)$surv
each <- survexp(futime ~ 1, j, rmap = list(age = age, sex = 1, year = accept.dt), cohort = FALSE)
survdiff(Surv(futime, fustat) ~ offset(each), j); survdiff(Surv(futime, fustat) ~ offset(each), j, rho = 1)$chisq
years <- pyears(Surv(futime, fustat) ~ tcut(age, c(30, 45, 50, 70) * 365.25, c("young", "mid", "old")) + surgery, j,
  rmap = list(age = age, sex = 1, year = accept.dt), ratetable = survexp.us)
years; years[c("pyears", "n", "event", "expected")]
pyears(Surv(time, status) ~ sex, lung, data.frame = TRUE)$data; cipoisson(c(0, 4), 10)

#: points-of-terms
library(survival)
fit <- coxph(Surv(time, status) ~ pspline(wt.loss, df = 3) + sex, lung)
lapply(termplot(fit, plot = FALSE, se = TRUE), head, 3); pdf(NULL); termplot(fit, se = TRUE)

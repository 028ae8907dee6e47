#: kinds
set.seed(1)
for (i in 1:6) {
  x <- sample(9, 14, TRUE)
  for (kind in c("3RS3R", "3RSS", "3RSR", "3R", "3", "S")) for (rule in c("Tukey", "copy")) {
    s <- smooth(x, kind, twiceit = i == 1, endrule = rule, do.ends = i %% 2 == 0)
    cat(kind, attr(s, "iter"), attr(s, "changed"), ":", s, "\n")
  }
}
#: printing
x <- c(4, 1, 3, 6, 6, 4, 1, 6, 2, 4, 2)
smooth(x, twiceit = TRUE)
summary(smooth(x, "S"))
smooth(ts(x, start = 2000), "3R")
#: missing_values_at_the_ends
y <- c(NA, NA, 3, 9, 4, 1, 7, 8, 2, NA, 12)
runmed(y, 5)
smoothEnds(y, 5)
#: isotonic_steps
fit <- isoreg(c(1, 0, 4, 3, 3, 5))
as.stepfun(fit)
plot(fit, plot.type = "row")
#: given_slopes
f <- splinefunH(c(1, 2, 4), c(1, 3, 2), c(0, 1, -1))
c(f(0:5), f(0:5, extrapol = "cubic"), f(1.5, 1))

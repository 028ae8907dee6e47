#: linear-limits-and-ticks
pdf(NULL)
set.seed(1)
for (i in 1:60) {
  plot(sort(rnorm(2, sd = 10^runif(1, -3, 6))), c(0, runif(1, 0, 50)))
  cat(par("usr"), "|", axTicks(1), "|", axTicks(2), "\n")
}
#: log-limits-and-ticks
pdf(NULL)
set.seed(2)
for (i in 1:60) {
  low <- 10^runif(1, -4, 3)
  plot(c(low, low * 10^(rexp(1) * 3)), 1:2, log = "x")
  cat(par("xaxp"), "|", axis(1), "\n")
}
#: degenerate-and-reversed-limits
pdf(NULL)
plot(0, 5); par("usr")
plot(1:3, xlim = c(10, 0), yaxs = "i"); par("usr"); axTicks(1)
plot(1:10, (1:10)^2, asp = 1); par("usr")
plot.new(); par("usr")
#: par-returns-old-values
pdf(NULL)
old <- par(mfrow = c(2, 2), mar = c(2, 2, 1, 1), col = 2, lty = 2)
str(old)
plot(1); plot(2)
str(par("cex", "mfg", "fig", "mai", "pin", "plt", "col", "lty", "cxy"))
par(old)
par("cex")
saved <- par(no.readonly = TRUE)
length(saved)
par(oma = c(1, 1, 3, 0), pty = "s"); plot(1); par("pin")
par(saved); plot(1); par("pin")
#: layout-regions
pdf(NULL)
print(layout(matrix(c(2, 0, 1, 3), 2, byrow = TRUE), c(3, 1), c(1, 3)))
par(mar = c(1, 1, 1, 1))
for (i in 1:3) { plot.new(); print(par("fig")) }
grconvertX(0.5, "npc", "inches")
#: devices-are-numbered
dev.cur()
pdf(NULL); pdf(NULL)
dev.list()
dev.set(2)
dev.off()
dev.size()
dev.off()
tryCatch(dev.off(), error = conditionMessage)
#: bad-input
pdf(NULL)
problem <- function(code) tryCatch(code, condition = conditionMessage)
problem(lines(1:3))
problem(plot(1:3, 1:4))
problem(plot(c(NA, NA), 1:2, xlim = c(NA, 1)))
problem(plot(1, col = "reddish"))
problem(plot(1, type = "z"))
problem(plot(1, colour = "red"))
problem(plot(-1:2, log = "y"))
problem(hist(letters))
problem(hist(1:10, breaks = c(2, 5)))
problem(barplot(data.frame(a = 1)))
problem(par(mar = 1))
problem({ plot(1); axis(1, at = 1:2, labels = "a") })

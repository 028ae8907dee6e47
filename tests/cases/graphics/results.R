#: hist-breaks-and-counts
pdf(NULL)
print(hist(faithful$waiting))
str(hist(mtcars$mpg, breaks = c(10, 15, 20, 35), right = FALSE, plot = FALSE))
hist(precip, breaks = "FD", plot = FALSE)$counts
hist(precip, breaks = "Scott", plot = FALSE)$counts
hist(seq(0, 1, 0.1), breaks = 10, plot = FALSE)$counts
hist(rep(3, 4), plot = FALSE)$breaks
#: boxplot-statistics
pdf(NULL)
print(boxplot(count ~ spray, InsectSprays))
boxplot(len ~ supp * dose, ToothGrowth, plot = FALSE)$names
boxplot(airquality[1:2], range = 1, plot = FALSE)$out
boxplot(1:5, c(2, 9), plot = FALSE)$names
boxplot.stats(precip)
plot(factor(mtcars$cyl), mtcars$mpg); par("usr")
#: barplot-midpoints
pdf(NULL)
print(barplot(VADeaths)); par("usr")
print(barplot(VADeaths, beside = TRUE, horiz = TRUE)); par("usr")
print(barplot(table(mtcars$cyl), width = 1:3, space = 0.5))
print(barplot(c(-2, 5))); par("usr")
print(barplot(len ~ dose, aggregate(len ~ dose, ToothGrowth, mean)))
#: curves-and-quantiles
pdf(NULL)
print(curve(x^2, -1, 1, n = 5))
print(curve(sqrt, 1, 100, n = 3, log = "x"))
plot(2:8); range(curve(x + 1, add = TRUE)$x)
print(qqnorm(c(a = 3, b = NA, c = 1, d = 2)))
print(qqplot(1:4, (1:10)^2))
#: perspective-matrix
pdf(NULL)
view <- persp(1:3, 1:4, matrix(1:12, 3), theta = 30, phi = 20, expand = 0.5)
round(view, 6)
trans3d(1:2, 2, 5, view)
#: limits-of-other-plots
pdf(NULL)
image(volcano); par("usr")
matplot(1:3, cbind(1:3, 4:6)); par("usr")
plot(table(mtcars$carb)); par("usr")
plot(Nile); par("usr")
plot(ecdf(women$height)); par("usr")
plot(density(precip)); par("usr")
plot(mpg ~ wt, mtcars, subset = cyl == 4, col = gear); par("usr")
stripchart(len ~ dose, ToothGrowth); par("usr")
#: coordinates
str(xy.coords(cbind(a = 1:2, b = 3:4)))
set.seed(1)
chull(matrix(runif(40), 20))
co.intervals(women$height, 3)
#: stem-and-leaf
stem(faithful$eruptions)
stem(log10(islands))
stem(islands)
stem(precip, scale = 2)
stem(c(-12, -10, -3, 0, 0, 4, 10, 15))
stem(faithful$waiting, scale = 0.5, width = 30)
set.seed(1)
for (i in 1:12) stem(rnorm(10 * i, i - 6, 10^runif(1, -2, 3)))

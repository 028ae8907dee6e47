#: resistant_covariances
library(MASS)
cov.rob(stackloss[1:2], method = "mcd", cor = TRUE)[-3]
set.seed(2)
cov.mve(trees)
cov.mcd(swiss[1:4])
cov.rob(swiss[1:3], nsamp = 100)
cov.rob(cars, method = "classical")
cov.trob(stackloss[1:2], cor = TRUE)
cov.trob(cars, center = c(15, 40), nu = 3, wt = rep(1:2, 25))
#: multiple_correspondence
library(MASS)
m <- mca(farms)
m
lapply(m[1:3], function(x) head(abs(x), 2))
plot(m)
corresp(~ cyl + gear, mtcars)$cor
#: shepard_and_written_matrices
library(MASS)
Shepard(dist(c(1, 2, 4, 8)), cbind(c(1, 3, 2, 9), 0))
write.matrix(head(cars, 2))
write.matrix(matrix(c(1.5, 2, 3, 40), 2), sep = ",")
width.SJ(galaxies / 1000)
width.SJ(precip, method = "dpi")

#: summaries
library(cluster)
summary(pam(USArrests[1:7, ], 2))
pam(dist(USArrests[1:7, ]), 2)
fit <- pam(ruspini, 4, medoids = 1:4)
fit$objective
fit$isolation
set.seed(1)
pam(ruspini, 5, nstart = 3)$id.med
head(sortSilhouette(silhouette(fit$clustering, dist(ruspini))), 3)
pdf(NULL)
plot(fit)
clusplot(iris[1:4], iris$Species, color = TRUE, shade = TRUE, labels = 2)
#: samples
library(cluster)
clara(ruspini, 3)
summary(clara(ruspini[seq(1, 75, 3), ], 2, sampsize = 8))
for (like in c(FALSE, TRUE)) print(clara(xclara, 7, samples = 10, pamLike = like)$i.med)
set.seed(1)
clara(iris[1:4], 3, metric = "manhattan", stand = TRUE, rngR = TRUE)$clusinfo
#: fuzzy
library(cluster)
summary(fanny(USArrests[1:7, ], 2))
fit <- fanny(ruspini, 4, memb.exp = 1.5, tol = 1e-10)
fit$convergence
head(fit$membership, 2)
fanny(iris[1:4], 3)$convergence
set.seed(1)
e1071::cmeans(USArrests[1:7, ], 2, verbose = TRUE)
#: gaps
library(cluster)
set.seed(1)
gaps <- clusGap(ruspini, pam, 3, B = 3)
gaps
print(clusGap(scale(USArrests), kmeans, 4, B = 4, nstart = 2, d.power = 2, verbose = TRUE), method = "Tibs2001SEmax")
pdf(NULL)
plot(gaps)

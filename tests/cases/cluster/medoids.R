#: pam-and-silhouette
library(cluster)
fit <- pam(USArrests[1:12, ], 3, stand = TRUE)
fit
fit[c("isolation", "clusinfo", "silinfo")]
summary(silhouette(fit))
pam(dist(c(1, 2, 5, 7, 20)), 2)
for (k in 1:7) print(pam(iris[1:4], k)$id.med)
for (k in 2:7) print(pam(mtcars, k, metric = "manhattan")$id.med)
pam(iris[1:4], 3)$medoids
widths <- silhouette(c(1, 1, 2, 2, 3), dist(c(1, 2, 5, 7, 20)))
widths
summary(widths)
#: median-widths
summary(cluster::silhouette(cluster::pam(iris[1:4], 3)), FUN = median)

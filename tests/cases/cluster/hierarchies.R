#: dissimilarities
library(cluster)
d <- daisy(flower[1:4, ])
d
summary(d)
daisy(USArrests[1:3, ], "manhattan", stand = TRUE)
daisy(flower[1:5, ], type = list(asymm = c("V1", "V3"), symm = 2, ordratio = 7, logratio = 8), weights = 1:8)
daisy(airquality[3:6, 1:4])
daisy(airquality[3:6, 1:4], "gower")
#: agglomerative
library(cluster)
fit <- agnes(USArrests[1:7, ])
fit
summary(fit)
str(unclass(as.hclust(fit)))
for (method in c("single", "complete", "ward", "weighted", "gaverage")) {
  fit <- agnes(ruspini, method = method, metric = "manhattan")
  print(c(fit$ac, sum(fit$order * 1:75), sum(fit$merge * 1:148), table(cutree(fit, 3))))
}
agnes(daisy(flower), method = "flexible", par.method = 0.6)
coef(hclust(dist(USArrests)))
pdf(NULL)
plot(fit)
#: divisive
library(cluster)
diana(USArrests[1:7, ], stand = TRUE)
fit <- diana(ruspini, metric = "manhattan")
fit$order
c(fit$dc, sum(fit$merge * 1:148))
pdf(NULL)
plot(fit)

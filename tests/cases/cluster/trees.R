#: agglomerative
library(cluster)
z <- scale(USArrests[1:8, ])
a <- agnes(z); a; summary(a); cutree(as.hclust(a), 3)
for (m in c("single","complete","ward","weighted")) print(agnes(scale(USArrests), method=m)[c("ac","order")])
agnes(dist(cars[1:9,]))
agnes(cars[1:19,], method="complete")[c("merge","order","height")]
#: divisive
library(cluster)
z <- scale(USArrests[1:8, ])
d <- diana(z); summary(d); as.hclust(d)
diana(cars[1:9,], metric="manhattan", stand=TRUE)
diana(cars[1:19,])$merge

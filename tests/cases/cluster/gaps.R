#: gap-statistic
library(cluster)
set.seed(1); gp <- clusGap(scale(USArrests), kmeans, K.max=4, B=5, nstart=3); gp; print(gp, method="Tibs2001SEmax"); names(gp)
set.seed(1); clusGap(as.matrix(cars), pam, 3, B=3, d.power=2, spaceH0="original")$Tab
for (m in c("firstSEmax","Tibs2001SEmax","globalSEmax","firstmax","globalmax")) cat(maxSE(c(2,3,3.2,3.1,4,4.1,3), rep(.25,7), m), maxSE(1:4, rep(.1,4), m), "\n")

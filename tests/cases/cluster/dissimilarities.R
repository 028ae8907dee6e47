#: daisy
library(cluster)
z <- scale(USArrests[1:8, ])
g <- daisy(iris[c(1,2,51,101),]); g; summary(g); str(attributes(g))
g <- daisy(cars[1:4,], stand=TRUE); g; summary(g); str(attributes(g))
w <- data.frame(a=c(1,NA,3,7), o=ordered(c(1,2,2,5)), l=c(TRUE,FALSE,FALSE,TRUE), f=factor(c("u","v","u",NA)), b=c(0,1,1,0))
daisy(w); daisy(w, weights=1:5, type=list(symm="b", logratio=1)); daisy(w, type=list(asymm=5, ordratio="a"))
pam(daisy(w), 2)
summary(pam(z,2))
#: pam-from-given-medoids
library(cluster)
pam(iris[1:4], 3, medoids = c(1, 51, 101), do.swap = FALSE)[c("id.med", "objective")]
names(pam(iris[1:4], 3, medoids = 1:3, keep.data = FALSE))

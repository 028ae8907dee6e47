#: distances
x <- rbind(a = c(1, 0, 3), b = c(0, 0, NA), c = c(4, 2, 0))
for (m in c("euclidean", "max", "manhattan", "canberra", "binary", "minkowski")) print(c(dist(x, m, p = 3)))
d <- dist(x); d; print(d, diag = TRUE, upper = TRUE, digits = 3); as.matrix(d); as.dist(1 - cor(mtcars[1:3])); dist(1)
#: classical-scaling
round(head(cmdscale(eurodist), 3), 2); cmdscale(UScitiesD, 1, eig = TRUE)$GOF; cmdscale(UScitiesD, add = TRUE)$ac
#: linkages
d <- dist(USArrests[1:12, ])
for (m in c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "median", "centroid")) {
  h <- hclust(d, m); cat(h$merge, "\n", h$order, "\n", signif(h$height, 6), "\n")
}
hclust(dist(c(1, 2, 3, 4, 5, 3, 1)))$merge
#: cutting-trees
h <- hclust(dist(USArrests[1:6, ])); h; cutree(h, 2:3); cutree(h, h = 60); round(cophenetic(h))
tree <- as.dendrogram(h); tree; tree[[2]]; labels(tree); order.dendrogram(tree); cut(tree, 60)$lower
#: k-means
set.seed(1); kmeans(iris[1:12, 1:2], 2)
for (a in c("Hartigan-Wong", "Lloyd", "MacQueen")) { k <- kmeans(USArrests, 5, 30, 3, a); cat(k$size, k$iter, k$tot.withinss, "\n") }
kmeans(c(1, 2, 6), 1)$centers; head(fitted(k), 2); tryCatch(kmeans(c(1, 1, 1, 2), 3), error = conditionMessage)
#: prcomp
p <- prcomp(~ Murder + Rape + Assault, USArrests, scale = TRUE); p; predict(p, USArrests[1:2, ])
summary(prcomp(USArrests, rank. = 2)); prcomp(USArrests[1:5, ], center = FALSE)$rotation
tryCatch(prcomp(iris), error = conditionMessage)
#: princomp
p <- princomp(USArrests, cor = TRUE); p; summary(p, loadings = TRUE); loadings(p); predict(p, USArrests[1:2, ])
princomp(covmat = cov(trees))
#: canonical-correlations
cancor(LifeCycleSavings[2:3], LifeCycleSavings[-(2:3)])
#: factor-analysis
f <- factanal(mtcars[1:6], 2, scores = "regression"); f; round(head(f$scores, 2), 4)
factanal(factors = 2, covmat = ability.cov, rotation = "promax"); factanal(~ mpg + hp + wt, 1, mtcars)
#: rearranging-dendrograms
tree <- as.dendrogram(hclust(dist(USArrests[1:5, ]))); str(tree); str(tree, max.level = 1)
labels(rev(tree)); order.dendrogram(reorder(tree, 5:1)); attr(rev(tree), "midpoint")
#: log-linear-models
loglin(HairEyeColor, list(c(1, 2), c(1, 3), c(2, 3)))
loglin(UCBAdmissions[, , 1], list("Admit", "Gender"), fit = TRUE, param = TRUE, print = FALSE)
names(loglin(Titanic, list(1:2, 2:4), param = TRUE, print = FALSE)$param)

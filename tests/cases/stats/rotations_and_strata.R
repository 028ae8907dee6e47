#: split_across_strata
oats <- transform(MASS::oats, N = ordered(N))
summary(aov(Y ~ N * V + Error(B / V), oats), split = list(N = list(L = 1, Dev = 2:3)))
#: cut_dendrogram_structure
str(cut(as.dendrogram(hclust(dist(c(1, 2, 4, 8, 9)))), 3)$upper)
#: rotation_follows_the_sorted_factors
f <- factanal(covmat = Harman74.cor, factors = 5, rotation = "promax")
round(f$rotmat, 2)
round(factanal(mtcars, 4)$rotmat, 2)


#: random_starts_of_factors
set.seed(1)
round(factanal(mtcars[1:6], 2, control = list(nstart = 3))$uniquenesses, 3)
runif(1)

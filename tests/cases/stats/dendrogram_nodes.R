#: apply-to-each-node
tree <- as.dendrogram(hclust(dist(c(a = 1, b = 2, c = 5))))
loud <- dendrapply(tree, function(node) {
  if (is.leaf(node)) attr(node, "label") <- toupper(attr(node, "label"))
  node
})
labels(loud)
loud
unlist(dendrapply(tree, function(node) attr(node, "height")))
#: heat-map-with-side-colours
x <- as.matrix(mtcars[1:6, 1:4])
heatmap(x, RowSideColors = rainbow(6), ColSideColors = rainbow(4))$rowInd
tryCatch(heatmap(x, RowSideColors = "red"), error = conditionMessage)
#: other_forms
tree <- hclust(dist(c(a = 1, b = 2, c = 6, d = 8, e = 20)))
d <- as.dendrogram(tree)
identical(as.hclust(d)[1:4], tree[1:4])
cophenetic(d)
lower <- cut(d, 3)$lower
str(merge(lower[[2]], lower[[3]]))
order.dendrogram(merge(d, d, height = 30))
nobs(d)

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

#: apply-to-each-node
tree <- as.dendrogram(hclust(dist(c(a = 1, b = 2, c = 5))))
loud <- dendrapply(tree, function(node) {
  if (is.leaf(node)) attr(node, "label") <- toupper(attr(node, "label"))
  node
})
labels(loud)
loud
unlist(dendrapply(tree, function(node) attr(node, "height")))

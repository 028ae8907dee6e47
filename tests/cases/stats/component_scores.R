#: new-rows-without-names-stay-unnamed
new <- data.frame(USArrests[1:2, ], row.names = NULL)
predict(prcomp(USArrests), new); predict(princomp(USArrests), new)
#: dropped-components-have-no-name
summary(prcomp(USArrests, rank. = 2))$importance

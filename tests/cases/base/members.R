#: labels-and-members
labels(c(a=1,2))
labels(1:2)
labels(matrix(1:4,2,dimnames=list(NULL,c("a","b"))))
labels(women[1:2,])
getElement(list(a=1),"a")
hasName(list(a=1),c("a","b"))
gettext(c(a="x"))
ngettext(2,"a","b")

#: partial-matching
pmatch(c("me","med","","mean"),c("mean","median"))
pmatch(c("a","a"),"ab",duplicates.ok=TRUE)
charmatch(c("me","med","x",""),c("mean","median"))
char.expand("med",c("mean","median"))
as.matrix(noquote("a"))
structure(list(a=1,b=2),class="listof")[1]
structure(c(a="x",bb="y"),class="Dlist")

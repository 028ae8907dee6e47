#: reading
library(jsonlite)
for (j in c('[1,2,null]','[1,2.5,true]','["a",1,null,true]','[true,null]','[null]','[]','{}','null','[1,"NA","Inf"]','["NA","a"]','3000000000','1.0','[[1,2],[3,4]]','[[1,2],[3]]','[[[1,2],[3,4]],[[5,6],[7,8]]]','[{"a":1},2]','[{"a":1},null,{"b":"x"}]','[{"a":[1,2]},{"a":[3,4]}]','[{"a":[{"b":1}]},{"a":[]},{"c":1}]','[{"a":{"b":1}},{"a":null}]','{"a":null,"b":[],"c":{"d":[1]}}','[{"_row":"x","a":1}]','[[],[1]]','[[],[]]','[{},{}]','[{"a":["u"]},{"a":[]}]')) { cat(j, "\n"); str(fromJSON(j)) }
str(fromJSON('[{"a":[1,2]}]', simplifyVector=FALSE)); str(fromJSON('[{"a":[1,2]}]', simplifyDataFrame=FALSE)); str(fromJSON('[[1,2],[3,4]]', simplifyMatrix=FALSE))
fromJSON('[{"a":{"b":1,"c":{"d":2}},"z":3}]', flatten=TRUE)
#: writing
library(jsonlite)
x <- list(a=1, b=c(1.23456,NA,Inf,1e6,1e-5,123456789012,1e15), s=c("q\"/\n\u00e9",NA), l=c(TRUE,NA), n=NULL, f=factor(c("u",NA)), d=as.Date("2020-01-02"), t=as.POSIXct("2020-01-02 03:04:05",tz="UTC"), m=matrix(1:4,2), e=list(), u=unbox(2), i=I(1), v=c(k=1L,j=NA))
toJSON(x); toJSON(x, auto_unbox=TRUE, na="null", null="null", digits=NA); toJSON(x, pretty=TRUE); toJSON(pi, digits=I(3)); toJSON(x[3:4], na="string"); toJSON(x[c("f","d","t","m")], factor="integer", Date="epoch", POSIXt="ISO8601", matrix="columnmajor")
d <- data.frame(a=c(1,NA), b=c("x",NA), row.names=c("r","s")); d$l <- list(1:2,NULL); d$n <- data.frame(z=1:2)
toJSON(d); toJSON(d, na="null"); toJSON(d, dataframe="columns"); toJSON(d, dataframe="values"); toJSON(d, pretty=TRUE); toJSON(cars[3:4,], auto_unbox=TRUE); toJSON(cars[0,]); toJSON(list(1,a=2)); toJSON(NULL); toJSON(character()); toJSON(cars[1:2,], dataframe="values", pretty=4)
prettify('{"a":[1,2],"b":{},"c":[]}'); minify('{ "a" : [1, 2.50] }'); class(toJSON(1))
#: files
library(jsonlite)
f <- tempfile(); write_json(head(iris,2), f); readLines(f); str(read_json(f)[[1]]); read_json(f, simplifyVector=TRUE); fromJSON(f); parse_json("[1]")

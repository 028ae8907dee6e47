#: vector-limits
print(1:100,max=10)
print(letters,max=25)
print(c(a=1,b=2,c=3,d=4),max=2)
print(as.list(1:5),max=2)
print(c(1,2,3,1000.5,7),max=2)
#: array-limits
print(array(1:24,2:4),max=10)
print(array(1:24,2:4),max=12)
print(array(1:24,2:4),max=2)
print(array(1:24,2:4),max=21)
#: empty-arrays
array(0,c(0,2,2))
array(0,c(2,2,0))
array("a",c(2,0,2),list(c("a","b"),NULL,c("x","y")))
matrix(0,0,0)
matrix(0,3,0)
matrix("a",0,2)
matrix(0,0,2,dimnames=list(NULL,c("a","b")))
#: one-dimension
array(1:3,3)
array(1:3,3,list(c("a","b","c")))
array(1:3,3,list(k=c("a","b","c")))
array(list(1,2),2)
array(0,0)
array(list(1,"a"),2,list(c("u","v")))
#: array-slices
array(1:8,c(1,2,2,2),list(a="x",b=NULL,c=c("p","q"),d=NULL))
array(c(1.5,2,300,4),c(1,2,2))
array(c("a","bbb","c","d"),c(1,2,2))
#: matrix-of-lists
matrix(list(1,"a",1:3,NULL,list(1),sum,quote(a),quote(f(x)),factor("a"),factor(1:2),NA,1i,globalenv(),data.frame(a=1,b=2),c("a","b"),as.raw(1),expression(1),TRUE,NA_character_,pi),4)
#: matrix-wraps-at-width
m<-matrix(1:18*100,1)
for(w in 20:26) print(m,width=w)
#: matrix-labels
matrix(1:9,9)
matrix(1:10,10)
matrix(letters[1:20],1)
print(matrix(letters[1:4],2),right=TRUE)
print(matrix(c("a",NA),1,dimnames=list(NA,c(NA,"b"))),quote=FALSE)
#: titles-and-gaps
matrix(1:4,2,dimnames=list(a=NULL,b=NULL))
matrix(1:4,2,dimnames=list(longtitle=c("a","b"),NULL))
print(matrix(1:4,2),print.gap=3)
print(1:3,print.gap=3)
print(c(a=1,b=2),print.gap=3)
#: other-types-and-na
matrix(c(1+1i,NA,2.5-10i,1e10),2)
matrix(as.raw(1:4),2)
matrix(c(TRUE,NA),1)
print(matrix(c(1,NA),1),na.print="-")
print(c("a",NA),na.print="??")
#: attribute-tags
structure(list(a=structure(1,k=list(z=1))),foo=list(1,b=structure(2,u=3)))
structure(1:2,tsp=c(1,2,1))
structure(1,`a b`=2,comment="x")
structure(list(),a=1)
#: code-in-lists
list(f=function(x) x, e=globalenv(), s=quote(a), c=quote(a+b), x=expression(1), d=data.frame(a=1), g=factor("a"), y~x)
setNames(list(1,2),c(NA,""))
pairlist(a=1,2)
#: arguments-reach-nested-objects
print(list(pi,list(a="x",d=data.frame(z=pi))),digits=3,quote=FALSE)
setNames(numeric(),character())
raw(0)
complex(0)
as.name("a b")
expression(a=1,b)
#: code-with-attributes
structure(function(x) x,a=1)
structure(quote(f(x)),a=1)
structure(function(x) x,class="k")
sum
`+`
structure(expression(1),a=1)
#: wide-characters
c("中文","é","a")
c(中=1,b=2)
matrix(c("中文","a","b","字"),2)
format(c("中文","a"))
formatC("中",width=4)
sprintf("%4s|","中")
data.frame(a=c("中文","a"))
#: extreme-numbers
c(1e-310,1)
5e-324
.Machine$double.xmax
c(1e100,1e-100)
print(1e5+.1,digits=15)
print(2/3,digits=22)
tryCatch(print(c(0.5,1.5,12.5),digits=0), error = conditionMessage)
print(123456,digits=1)
1e5-0.001
print(c(9.5,99.5),digits=1)
tryCatch(print(1e-5,digits=0), error = conditionMessage)
#: decimal-comma
options(OutDec=",")
1.5
c(a=1.25)
paste(1.5)
as.character(1.5)
cat(1.5); cat("|\n")
format(1234.5,big.mark=".")
sprintf("%.1f",1.5)
formatC(1.5)
summary(c(1.5,2))
str(1.5)
options(OutDec=".")
#: scipen
options(scipen=-3)
1
100L
123.5
paste(10)
cat(0); cat("|\n")
options(scipen=100)
1e-20
1e22
paste(1e15)
options(scipen=0)
#: factors
factor(1:30)
factor(c(a="x",b=NA))
factor(letters,ordered=TRUE)
print(factor(1:5),max.levels=2)
print(factor("a"),max.levels=0)
print(factor(c("a",NA)),quote=TRUE)
addNA(factor(c("a",NA)))
factor(character(0),levels="a")
factor(NA)
structure(factor(1:4),dim=c(2L,2L))
structure(factor(1:2),foo=1)
ordered(character(0))
#: levels-line-width
for (n in 24:30) print(factor(1,levels=1:n))
print(factor(state.name)[1],width=30)
#: tables
table(c(1.5,NA),useNA="always")
table(a=1:2,b=1:2,c=1:2)
prop.table(table(c(1,1,2)))
as.table(matrix(c("a",NA,"bbb","c"),2))
as.table(c(a=1.5,b=NA))
print(table(1:2,1:2)*10.5,zero.print=".")
table(NULL)
table(factor(character(0)),factor(character(0)))
xtabs(~cyl,mtcars)
#: nested-columns
d<-data.frame(a=1:2)
d$m<-matrix(1:4,2)
d$n<-matrix(c(1.5,2),2)
d$l<-list(1:3,"a")
d$d<-data.frame(x=1:2,y=c("a","b"))
d$s<-scale(cbind(z=1:2))
d$e<-data.frame(q=1:2)
d$i<-I(list(1,2:3))
d
str(d)
#: frame-arguments
print(iris,max=12)
print(iris,max=2)
print(head(iris,2),quote=TRUE)
print(head(iris,2),row.names=c("x","y"))
iris[1:2,0]
iris[1,0]
data.frame(a=c(NA,"x"),b=c(NA,1),c=NA)
print(data.frame(a=c(NA,"x"),b=c(NA,1)),na.print="-")
data.frame(a="x\ny",b=1i,r=as.raw(1))
#: frame-alignment
print(data.frame(n=c(1,100),s=c("a","bbb"),l=c(TRUE,FALSE),i=c(1L,100L)),right=FALSE)
dput(format(data.frame(a=c("a",NA,"bbb"),x=1:3)))
format(head(iris,2),nsmall=2,width=8)
format(iris[0,])
#: noquote-and-listof
noquote(c(a="x",b=NA))
noquote(matrix(c("a","bb"),2),right=TRUE)
noquote(letters)[1:2]
c(noquote("a"),"b")
noquote(list("a"))
structure(list(a=1,2),class="listof")
structure(list(a=1,b="x"),class="simple.list")
prmatrix(matrix(1:4,2),rowlab=c("",""),collab=c("a","b"))
#: nested-lists
x<-c(a=1.5,b=2)
attr(x,"u")<-"m"
x
list(x)
list(a=NULL)
list(list())
list(a=list(b=list(c=1)))
list(character(0),NULL)
setNames(list(1),"")
list(`if`=1,`1a`=2,.b=3,`_x`=4)
#: arguments
print(c(a=1,b=2),zero.print=".")
print("a",quote=FALSE,max=5)
print(NULL)
print(NA_character_)
print(c(a=NA_character_),quote=FALSE)
print(TRUE,digits=3)
print(1L,right=TRUE)
print(c("a","bb"),right=TRUE)
tryCatch(print(1:3,"a"), error = conditionMessage)
#: methods-of-users
print.foo<-function(x,...) cat("<foo>\n")
o<-structure(1,class="foo")
list(o,list(o))
structure(1,a=o)
format.foo<-function(x,...) "FOO"
d<-data.frame(a=1)
d$o<-o
d
toString(o)
str(o)
matrix(list(o,1),1)
paste(o)
as.character.foo<-function(x,...) "chr"
paste(o)
sprintf("%s %d",o,o)
cat(o); cat("|\n")
#: environments-and-code
e<-new.env()
class(e)<-"k"
is.character(format(e))
emptyenv()
baseenv()
y~x|z
list(quote(`a b`))
quote(`a b`+1)
function(x,...) {x;1}
f<-local(function() 1)
length(capture.output(f))
#: missing-labels
m<-matrix(c(1.5,NA,NaN,Inf,1e-10,1e10),2,dimnames=list(c("a",NA),c("x","",NA)))
m
t(m)
print(m,na.print="")
format(m)
noquote(format(m,digits=2))
print(m,digits=3,zero.print="0")
summary(m)
print(unname(m),quote=FALSE)
#: wide-matrices
matrix(1:40,2,dimnames=list(r=c("a","b"),c=paste0("column",1:20)))
matrix(state.name,2)
array(1:4,c(1,1,4),list("a","b",letters[1:4]))
array(letters[1:4],c(2,1,2),list(A=1:2,B="x",C=c(NA,"z")))
array(list(1,"a"),c(1,1,2))
structure(matrix(1:4,2),foo="x")
structure(array(1:2,2,list(a=c("x","y"))),class="zz")
#: tables-of-all-shapes
table(iris$Species,iris$Sepal.Length>5,dnn=c("Sp",""))
table(c(a=TRUE,b=NA),useNA="ifany")
table(state.division)
t(table(state.region))
rev(table(c(1,1,2)))
table(1)[0]
100*prop.table(table(mtcars$cyl,mtcars$gear))
print(prop.table(table(mtcars$cyl)),digits=2)
table(c(1,1,2))>1
unclass(table(c(1,1,2)))
as.table(matrix(c(1e-10,1,NA,1e5),2))
HairEyeColor[,,1,drop=FALSE]
print(table(c("a","b")),quote=TRUE)
table(c(1,NA),c(NA,1),useNA="always")
#: awkward-frames
data.frame(a=c(1e-10,1),b=c(1e5,1),c=c(123456789012,1),d=c(0.1+0.2,1/3))
data.frame(`a b`=1,check.names=FALSE)
setNames(data.frame(1,2),c("",""))
setNames(data.frame(1),NA)
unname(data.frame(a=1,b=2))
data.frame(a=c("",""),row.names=c("x","yy"))
data.frame(a=character(0),b=numeric(0))
data.frame(row.names=1:3)
mtcars[c(1,NA),1:2]
data.frame(t=table(c(1,1,2)))
data.frame(s="a\\b",q='"')
data.frame(x=ts(1:2))
head(mtcars,3)
print(head(mtcars,3),digits=3,row.names=FALSE)
print(head(iris,2),print.gap=3)
print(head(iris,2),width=30)
#: list-and-matrix-columns
d<-data.frame(a=1:2)
d$l<-list(c(a=1.123456789,b=2),NULL)
d
d$l<-list(data.frame(x=1:2),sum)
d
d$l<-list(letters,list(1,"a"))
d
d$l<-NULL
d$t<-table(1:2)
d
d$z<-matrix(0,2,0)
d
d$a3<-array(1:8,c(2,2,2))
d
aggregate(mpg~cyl,mtcars,range)
aggregate(mpg~cyl,mtcars,summary)
summary(aggregate(mpg~cyl,mtcars,range))
#: options
options(digits=3)
pi*1000
c(1.2345,123.45)
summary(c(1234.5,23456.7))
summary(women)
str(pi)
data.frame(x=pi*c(1,100))
cat(1234.5678,123456789); cat("|\n")
format(1234.5678)
paste(pi)
table(1)*pi
options(digits=15)
0.1+0.2
summary(c(pi,1))
1-1e-15
options(digits=7)
options(max.print=6)
1:10
head(iris,3)
matrix(1:9,3)
factor(1:10)
table(1:10)
list(1:8)
options(max.print=99999)
options(width=30)
1:20
head(iris,2)
summary(1:10)
factor(state.name[1:3])
str(letters)
options(width=80)

#: version-numbers
v<-numeric_version(c("1.2.3","1.10","0.9-1"))
v
format(v)
as.character(v)
v>"1.2"
v[2]
v[[1]]
v[[1,2]]
v[1,2]
sort(v)
max(v)
range(v)
c(v,"2.0")
unclass(v)
is.na(v)
rev(v)
unique(c(v,v))
toString(v)
v=="1.10.0"
p<-package_version("4.5.1")
p$major
p$minor
p$patchlevel
class(p)
class(getRversion())
getRversion()>="3.6.0"
tryCatch(numeric_version("a"), error = conditionMessage)
numeric_version(c(a="1",b="x"),strict=FALSE)
v[0]
compareVersion("1.0","1.0-1")
compareVersion("7.2-0","7.1-12")
tryCatch(package_version("1"), error = conditionMessage)
data.frame(v=v)
str(v)
as.list(v)[[1]]
rep(v[1],2)
is.numeric_version(v)
tryCatch(v+1, error = conditionMessage)
duplicated(v)
order(v)

#: relist
s<-list(a=1:2,b=list(m=matrix(0,2,2),z=0),f=factor(c("x","y")))
relist(1:9,s)
u<-unlist(as.relistable(s[1:2]))
relist(u)
is.relistable(s)

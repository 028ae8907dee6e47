#: columns-and-rules
library(tibble)
tibble(a=1:2,m=matrix(1:4,2),n=matrix(c(1.5,2,3,4),2,dimnames=list(NULL,c("u","v"))),d=tibble(x=1:2,y=c("a","b")),e=data.frame(z=1:2),o=matrix(1:2),r=array(1:8,c(2,2,2)))
tibble(l=list(1,1:3,"a",NULL,tibble(a=1),data.frame(a=1:2),matrix(1:4,2),lm(mpg~wt,mtcars),sum,list(a=1),factor("a"),Sys.Date(),quote(a),y~x,globalenv(),table(1:2),c(a=1)))
tibble(a=list(a=1,b=2),b=c(a=1,b=2),c=I(1:2),d=I(list(1,2)),e=as.difftime(c(1.5,NA),units="days"),f=table(1:2),h=c(1i,NA),i=as.raw(1:2),j=c(TRUE,NA))
tibble(); tibble(a=integer()); tibble(.rows=3); as_tibble(mtcars,rownames=NA)[1:2,1:2];as_tibble(mtcars[1:2,1:2],rownames=NA)
glimpse(tibble(a=c(1.5,1000,NA),`b c`=c("a",NA,"x"),f=factor(c("a,b",NA,"c")),ff=factor(c("a",NA,"c")),l=list(1,1:2,NULL),ll=list(1,"a",2),d=tibble(x=1:3),m=matrix(1:6,3),dt=as.Date("2020-01-01"),z=list(tibble(a=1),list(1,2),sum)))
tibble(a=c(1e-10,1),b=c(1e15,NA),c=c(1234567,0.001),d=c(-1e-4,NaN),e=c(1e5,1e-8),f=c(99.99,999.9),g=c(0,Inf))
print(tibble(a_very_long_column_name_that_goes_on=1,another_very_long_column_name_that_goes_on=2,third_very_long_column_name_that_goes_on="a",fourth_very_long_column_name_that_goes_on=3,fifth_very_long_column_name_that_goes_on=4,s=1))
print(as_tibble(as.data.frame(matrix(1,30,120))),n=1)
print(tibble(a=strrep("a",60),b=strrep("b",50),l=list(tibble(a=1:100)),c=strrep("c",30),t=as.POSIXct("2020-01-01 10:00:00")))
print(tibble(a=strrep("a",60),l=list(tibble(a=1:100)),t=as.POSIXct("2020-01-01 10:00:00")),width=40)
e=function(x) cat(tryCatch({x;"ok"},condition=conditionMessage),"\n--\n")
d=tibble(a=1:3,b=letters[1:3])
e(tibble(a=1:2,b=1:3));e(tibble(a=1,a=2));e(d[,"z"]);e(d[,3]);e(d[5,]);e(d[c(T,F),]);e(d[[3]]);e(d$c<-1:2);e(d[1,"a"]<-"x");e(d[1,"a"]<-1.5);e(d[1:2,"a"]<-1:3);e(d[5,]<-d[1,]);e(add_row(d,z=1));e(add_column(d,a=1));e(add_column(d,z=1:2));e(tribble(~a,~b,1));e(as_tibble(matrix(1:4,2)));e(column_to_rownames(mtcars,"mpg"));e(d[[5,1]]);e(d[,1:2]<-list(1,2,3));e(as_tibble(list(1,2)));e(d[c(-1,1),]);e(d[,c(T,F,T)])
str(d); str(tibble(a=c(1.5,2),f=factor(1:2),l=list(1,2)))
#: styled-numbers
library(tibble); x <- c(1234.5678, 0.012345, NA, -5)
tibble(a = num(x, digits = 2), b = num(x, sigfig = 5), d = num(x / 1e4, label = "%", scale = 100), f = num(x), h = num(x, digits = 2, label = "USD"))
num(x, digits = 1) * 2; mean(num(1:2, digits = 2))
#: mantissas-quotes-and-long-glimpses
library(tibble)
tibble(p = c(2.2e-16, 0.05, 1), q = c(1.4e-18, 9e-14, 1), s = c(NA, "a\n", "b"), t = c(NA, " a", "b"))
glimpse(mtcars[1:3]); glimpse(palmerpenguins::penguins); gapminder::gapminder; nycflights13::airlines

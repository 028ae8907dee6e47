#: types-problems-and-writing
library(readr)
e=function(x) withCallingHandlers(tryCatch(print(x),error=function(c)cat("E:",conditionMessage(c),"\n")),message=function(m){cat("M:",trimws(conditionMessage(m),"right"),"\n");invokeRestart("muffleMessage")},warning=function(m){cat("W:",conditionMessage(m),"\n");invokeRestart("muffleWarning")})
q=function(x,...) read_csv(I(x),...,show_col_types=FALSE)
for(f in alist(d<-read_csv(I('a,b c,c,d,e,f,g,h,i,j\n1,x,T,2020-01-01,10:00,2020-01-01 10:00:00,"1,000",007,,2020/01/02\n')),spec(d),str(q("a,b\n1,x")),problems(d),q("a,b\n1\n1,2,3"),problems(suppressWarnings(q("a,b\n1\n1,2,3")))[1:4],problems(suppressWarnings(q("a,b,c,d\nx,y,z,w",col_types="idlD")))[1:4],q("a,a,\n1,2,3"),q("a,b\n"),q('a,b\n"NA",""\n1,"x""y"\n\n3,5" n'),q("a,b #c\n#x\n1,2 # y",comment="#"),q("a,b\n1,2",col_types=cols(z="i")),q("a,b\n1,2",col_names="x"),q("a,b\n1,2",col_types="i"),q("a,b,c\n0,t,Inf\n1,f,NaN\n1,true,1e3"),read_csv2(I("a;b\n1,5;1.000,5")),read_delim(I("a|b\n1|2")),read_table(I("a  b\n1 x"),show_col_types=FALSE),
parse_integer(c("1","a","1.5",NA)),parse_double(c("a","1x")),parse_number(c("a","$1,000.5x","-3%","1e3")),parse_logical(c("a","1","t")),parse_date(c("a","2020-13-01")),parse_date("a","%Y"),parse_datetime("a"),parse_time(c("a","1:10 pm")),parse_factor(c("a","b",NA),"a"),parse_factor(c("b","a",NA)),locale(),cols(a="i",b=col_date("%Y"),`c d`=col_factor(c("a","b")),e="f",g="T",h="_",.default="c"),cols_only(a="i"),cols(),col_double(),type_convert(data.frame(a="1",b="x")),guess_parser("1"),guess_parser(NA_character_),cat(format_csv(data.frame(a=c(1e5,1/3,1e-5,1e15,NA,123456789012345678,1e-3,1e4),b=c("a,b","NA","",'q"',NA," a","a\nb","x"),t=as.POSIXct("2020-01-01",tz="UTC"),l=TRUE))),fwf_widths(c(1,2)),read_csv(I(paste0(paste0("column_",1:30,collapse=","),"\n",paste0(1:30,collapse=","))))[1],spec(q(paste0(paste0("c",1:2,collapse=","),"\n1,2"))),summary(spec(d)),readr_example(),read_csv(I("a,b\n1,2"),col_types=cols(a="i")),read_csv(I("a,b\n1,2"),col_select=b))) {cat(">",substr(deparse(f)[1],1,70),"\n");e(eval(f))}
#: round-trips
library(readr)
set.seed(1); n <- 12000
d <- tibble::tibble(x = rnorm(n), k = sample(c("a", "b, c", 'q"', NA), n, TRUE), day = as.Date("2020-01-01") + 1:n, i = 1:n + 0)
path <- tempfile(fileext = ".csv.gz"); write_csv(d, path)
back <- read_csv(path, show_col_types = FALSE); all.equal(as.data.frame(d), as.data.frame(back)); back[1:3, ]
saved <- tempfile(); write_rds(back, saved); dim(read_rds(saved))
read_fwf(I("ab 12\ncd 34"), fwf_widths(c(3, 2), c("k", "v")), show_col_types = FALSE)
parse_date("3 février 2015", "%d %B %Y", locale = locale("fr"))
#: chunks-and-fields
library(readr); text <- I("a,b\n1,2\n3,4\n5,6\n")
read_csv_chunked(text, DataFrameCallback$new(function(x, pos) x[1, ]), chunk_size = 2)
read_csv_chunked(text, AccumulateCallback$new(function(x, pos, acc) acc + sum(x$a), 0), chunk_size = 2)
count_fields("1,2\n3\n", tokenizer_csv()); tokenize("1,2\n\nNA,x"); guess_encoding("caf\u00e9\n")[1, ]

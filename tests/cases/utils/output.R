#: object-size
for(x in list(1,1:10,1:100,numeric(0),"a",letters,c("a","a",NA),list(),list(1,2),NULL,iris,mtcars,quote(a),quote(a+b),globalenv(),sum,factor("a"),matrix(0,3,3),TRUE)) cat(object.size(x),""); cat("|\n")
#: size-units
s<-object.size(numeric(1e6))
s
print(s,units="auto")
format(s,units="MB")
format(s,units="KiB")
format(s,units="auto",standard="SI")
format(s,units="B")
print(s,quote=TRUE)
s/2
#: roman
r<-as.roman(c(1,14,3999,0,NA,4999,5000))
r
format(r)
as.character(r)
r[2]*2L
r>10
as.integer(as.roman(c("xiv","MM","12")))
rep(r[1:2],2)
max(r[1:3])
data.frame(r=r[1:2])
paste(r)
#: hexadecimal
h<-as.hexmode(c(1,255,NA))
h
format(h,width=4,upper.case=TRUE)
as.character(h)
h[1]
h&15
!h[1]
as.octmode("17")
as.integer(as.hexmode("ff"))
h[0]
as.octmode(8L)|"1"
xor(h[1],h[2])
tryCatch(as.hexmode(1.5), error = conditionMessage)
#: sink-and-capture
f<-tempfile()
{sink(f); print(1); print(sink.number()); sink()}
readLines(f)
{sink(f,append=TRUE,split=TRUE); cat("x\n"); sink();}
readLines(f)
capture.output(invisible(1),x<-2,3,cat("a\n\n"))
capture.output(message("m"),type="message")
capture.output(print(2),file=f)
readLines(f)
write(1:7,"")
write(c("a","b"),"")
write(t(diag(2)),"",2,sep="\t")
cat("a",file=f)
cat("b\n",file=f,append=TRUE)
readLines(f)

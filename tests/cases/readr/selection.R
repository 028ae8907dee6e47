#: positions-count-the-files-columns
library(readr)
f <- tempfile(); writeLines(c("a,b,c,d","1,2,3,4"), f)
names(read_csv(f, id="f", col_select=2:3, show_col_types=FALSE)); names(read_csv(f, id="f", col_select=c(c,a), show_col_types=FALSE));names(read_csv(f, id="f", col_select=-1, show_col_types=FALSE));names(read_csv(f, id="f", col_select=c(a,f), show_col_types=FALSE))

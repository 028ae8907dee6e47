#: unquoted_rows_of_nas
path <- tempfile()
write.csv(data.frame(a = c(1, 2, NA, NA), b = c(3, 4, NA, NA)), path, quote = FALSE, na = "", row.names = FALSE)
read.csv(path)

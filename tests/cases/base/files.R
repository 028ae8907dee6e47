#: lines-and-connections
con <- file("a.txt", "w"); writeLines(c("one", NA), con); cat("two", 3, "\n", file = con); isOpen(con, "w"); close(con); readLines("a.txt")
con <- file("a.txt", "a"); writeLines("é", con, sep = ""); close(con)
tryCatch(readLines("a.txt"), warning = conditionMessage)
con <- file("a.txt"); con; open(con); readLines(con, 1); pushBack("back", con); readLines(con, 2); close(con)
tryCatch(readLines(con), error = conditionMessage)
con <- gzfile("a.gz", "w"); write.csv(women[1:2, ], con); close(con); read.csv("a.gz"); readLines(gzfile("a.gz"), 1)
con <- textConnection("out", "w"); cat("a\nb", file = con); out; textConnectionValue(con); close(con); out
con <- file("l.txt", "w", encoding = "latin1"); writeLines("é", con); close(con); file.size("l.txt"); readLines(file("l.txt", encoding = "latin1"))
writeLines("x", stdout()); class(stdin()); readline("Name? ")
tryCatch(writeLines(1), error = conditionMessage)
#: bytes
writeBin(c(1L, 258L), raw(), size = 2, endian = "big"); readBin(writeBin(pi, raw()), "double"); readBin(as.raw(255), "integer", size = 1, signed = FALSE)
con <- file("b.bin", "wb"); writeBin(1:3, con); writeBin("hi", con); close(con)
con <- file("b.bin", "rb"); readBin(con, integer(), 3); readBin(con, ""); readBin(con, "raw"); close(con)
writeChar("héllo", "c.txt", eos = NULL); readChar("c.txt", c(2, 9))
#: paths
file.path("a", 1:2, "c"); file.path("a", character()); basename(c("/a/b.txt", "a/", "/", "")); dirname(c("/a/b", "a", "/", "a/b/", ""))
tools::file_ext(c("a.tar.gz", "a.", ".rc")); tools::file_path_sans_ext(c("a.tar.gz", ".rc"), TRUE); dirname(tempfile()) == tempdir()
Sys.setenv(RLITE_X = "1"); Sys.getenv("RLITE_X"); Sys.getenv(c("RLITE_X", "RLITE_Y"), NA); Sys.unsetenv("RLITE_X"); Sys.getenv("RLITE_X")
tryCatch(setwd("absent"), error = conditionMessage)
#: folders
dir.create("top/in", recursive = TRUE); old <- setwd("top"); file.create(c("b.csv", "A.txt", ".h", "in/c.csv"))
list.files(); list.files(pattern = "csv$", recursive = TRUE, full.names = TRUE); dir(all.files = TRUE); list.dirs(); Sys.glob("*.csv"); list.files("in/", full.names = TRUE)
file.copy("b.csv", "in"); file.copy("b.csv", "in"); file.rename("A.txt", "z.txt"); file.exists(c("A.txt", "z.txt", "")); file.info(c("z.txt", "no"))[1:2]; dir.exists(c("in", "b.csv"))
print(unlink("in")); unlink("*.csv"); dir(); unlink("in", recursive = TRUE); file.remove("z.txt"); dir()
tryCatch(file.remove("no"), warning = conditionMessage)
tryCatch(dir.create("."), warning = conditionMessage)
setwd(old)
#: saving
x <- list(a = 1:3, f = factor(c("u", NA)), z = c(1i, NA), r = as.raw(1), l = c(NA, TRUE), e = expression(a + b), n = NULL, d = head(iris, 2), s = quote(x[, 1]))
for (how in list(TRUE, FALSE, "bzip2", "xz")) { saveRDS(x, "x.rds", compress = how); print(identical(readRDS("x.rds"), x)) }
counter <- local({ n <- 0; function(by = 1, ...) n <<- n + by }); counter(); copy <- unserialize(serialize(counter, NULL)); print(copy(5)); print(counter())
a <- 1; fs <- list(sum, sd, `+`); save(a, fs, file = "v.RData"); rm(a, fs); print(load("v.RData")); fs[[2]](1:3); identical(fs[[1]], sum)
e <- new.env(); load("v.RData", e, verbose = TRUE); ls(e); serialize(c(a = 1.5), NULL, version = 2)[-(7:10)]
tryCatch(save(absent, file = "v.RData"), error = conditionMessage)
tryCatch(suppressWarnings(load("x.rds")), error = conditionMessage)
tryCatch(readRDS("v.RData"), error = conditionMessage)
#: saving-fits
fit <- glm(am ~ poly(wt, 2), binomial, mtcars); saveRDS(fit, "fit.rds"); back <- readRDS("fit.rds")
predict(back, data.frame(wt = 3), type = "response"); coef(summary(back))

#: tar
setwd(tempdir())
dir.create("packed")
writeLines("a", "packed/a.txt")
tar("p.tgz", "packed", "gzip")
untar("p.tgz", exdir = "back")
readLines("back/packed/a.txt")
#: profile_summary
writeLines(c("sample.interval=20000", '"g" "f" ', '"g" "f" ', '"h" "g" "f" ', '"f" ', '"g" "f" ', '"h" "f" '), file <- tempfile())
summaryRprof(file)
#: profile
busy <- function() { start <- Sys.time(); while (Sys.time() - start < 0.3) NULL }
Rprof(file <- tempfile(), interval = 0.01)
busy()
Rprof(NULL)
'"busy"' %in% rownames(summaryRprof(file)$by.total)

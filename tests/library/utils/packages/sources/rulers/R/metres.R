metres <- function(x) structure(x, class = "metres")
format.metres <- function(x, ...) paste(unclass(x), "m")
show_metres <- function(x, ...) writeLines(format(x))
.onLoad <- function(libname, pkgname) options(rulers.loaded = TRUE)

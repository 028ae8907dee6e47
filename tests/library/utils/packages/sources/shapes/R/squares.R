square <- function(side = usual_side) structure(list(side = side), class = "square")
area <- function(x, ...) UseMethod("area")
area.square <- function(x, ...) if (identical(x$side, NA_real_)) "unknown" else x$side^2
print.square <- function(x, ...) cat("<square of", format(metres(x$side)), ">\n")
typical <- function(x) median(x)

nobs <- function(object, ...) UseMethod("nobs")
nobs.default <- function(object, ...) length(object)

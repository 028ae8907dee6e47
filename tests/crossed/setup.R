# Awkward inputs, and the one way in which GNU R and rlite both describe an outcome.
null <- NULL
none <- numeric(0)
no_text <- character(0)
na <- NA
two <- 2
flags <- c(TRUE, NA, FALSE)
ints <- c(3L, NA, -1L, 3L)
counts <- c(2L, 1L, 3L)
reals <- c(2.5, -0.5, 0, 10)
specials <- c(1.5, NA, Inf, -Inf)
nan <- c(NaN, 1)
named <- c(b = 2, a = 1, c = 3)
texts <- c("b", NA, "A", "")
digits <- c(x = "10", y = "2")
cplx <- c(1 + 2i, -1i)
fac <- factor(c("u", "v", NA, "u"), levels = c("v", "u", "w"))
ord <- factor(c("lo", "hi", "hi"), levels = c("lo", "hi"), ordered = TRUE)
mat <- matrix(c(4, 1, 2, 3), 2, dimnames = list(c("a", "b"), c("x", "y")))
wide <- matrix(1:6, 2)
tab <- table(g = c("a", "b", "a"))
mixed <- list(a = 1, b = "x", c = 1:2)
frame <- data.frame(a = 1:2, b = c(0.5, NA))

described <- function(x) {
  attrs <- attributes(x)
  if (!is.null(attrs)) attributes(x) <- NULL
  items <- if (is.list(x)) {
    vapply(x, described, "")
  } else if (is.double(x)) {
    sprintf("%.13g", x + 0)
  } else {
    encodeString(as.character(x), quote = if (is.character(x)) "'" else "")
  }
  text <- paste0(typeof(x), "(", paste(items, collapse = ","), ")")
  for (name in sort(names(attrs))) text <- paste0(text, "{", name, "=", described(attrs[[name]]), "}")
  text
}

outcome <- function(code) {
  warned <- character()
  note <- function(w) {
    warned <<- c(warned, paste("Warning:", conditionMessage(w)))
    invokeRestart("muffleWarning")
  }
  text <- tryCatch(
    {
      value <- withCallingHandlers(eval(str2lang(code), new.env()), warning = note)
      c(described(value), unique(warned))
    },
    error = function(e) paste("Error:", conditionMessage(e))
  )
  gsub("\n", " ", paste(text, collapse = " | "), fixed = TRUE)
}

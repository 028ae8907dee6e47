#: eval_counts_frames_back_from_itself
k <- 1
evalq(evalq(k + j, -1), list(j = 20))
f <- function() { k <- 5; g() }
g <- function() { k <- 7; c(evalq(k, -1), evalq(k, -2)) }
f()
#: default_options
getOption("matprod"); getOption("showNCalls"); is.function(getOption("device"))
getOption("str")$vec.len
old <- options(); options(old); str(c(1.5, 2, 3))
.Options$digits
head(names(options()), 3)
#: find_and_apropos
median <- 3
find("median", numeric = TRUE)
find("median", mode = "function")
find("^mad$", simple.words = FALSE)
apropos("^median$", where = TRUE)
apropos("^median$", mode = "numeric")
#: quick_sort_orders_ties_its_own_way
set.seed(3)
for (n in c(2, 5, 11, 12, 40, 150)) cat(sort(sample(6, n, TRUE), method = "quick", index.return = TRUE)$ix, "\n")
sort(c(a = 2, b = 1, c = 2, d = 1, e = 2), method = "quick", decreasing = TRUE)
#: source_goes_on_and_reports
r <- source(textConnection(c("cat('a\\n')", "stop('no')", "2 + 3")), catch.aborts = TRUE)
r$value
withAutoprint({ z <- 2; z; sqrt(z) }, verbose = TRUE)
#: all_equal_gives_its_error
str(all.equal(4, 5, giveErr = TRUE))
all.equalLoosely <- function(a, b) all.equal(a, b, tolerance = 0.1)
tryCatch(stopifnot(all.equalLoosely(4, 5)), error = conditionMessage)
#: ends_of_a_named_dimension
a <- array(1:4, c(side = 4))
dim(tail(a, 9)); dim(head(a, 1))
#: complex_quantiles
quantile(c(1+2i, 4-1i, 2+0i, 9+9i))
quantile(c(3i, NA, 1i), 0.5, na.rm = TRUE, type = 1)
#: legend_trace
pdf(NULL); plot(1:10)
legend("topleft", c("one", "two"), lty = 1:2, pch = c(1, NA), trace = TRUE)
#: complement_of_a_tiny_tail
1 - ppois(c(95, 100, 105), 45)
#: a_generic_deparses_as_one
deparse(summary); names(formals(mean))
mean(c(1, NA, 3, 40), 0.34, TRUE); mean(c(1, NA), na = TRUE)

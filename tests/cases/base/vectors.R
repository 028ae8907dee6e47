#: nested-names
unlist(list(a = 1, b = list(c = 2, 3, list(4:5)), 6)); c(a = 1:2, b = c(x = 1), recursive = TRUE)
unlist(list(factor("a"), factor(c("b", "a")))); unlist(list(a = list(), b = NULL))
#: sequence-types
for (s in list(seq(2, 10, 2), seq(2L, 10L, 2L), seq(0, 1, length.out = 3), seq(5), seq_len(0),
               seq.int(1, 7, length.out = 3), seq(to = 3, by = 2, length.out = 2))) str(s)
seq(0, 1, 0.1)[4] == 0.3; tryCatch(seq(1, 10, by = -1), error = conditionMessage)
sequence(c(2, 3), from = 2); rep(c(a = 1, b = 2), times = 2, each = 2); rep_len(1:3, 5)
#: extended-precision-sums
set.seed(1); x <- rnorm(1000); centred <- x - mean(x)
c(sum(centred), mean(centred), cumsum(centred)[1000]); colMeans(scale(matrix(x, ncol = 4)))
tapply(centred, rep(1, 1000), mean); sum(1:1e5); mean(c(1, 2, 30), trim = 0.4)
#: rounding
round(c(0.15, 0.25, 0.35, 0.45, 0.55, 0.65), 1); round(c(1.005, 2.675, -1.5), 2)
round(c(1234.5, 1250, 1350), -2); signif(c(123456, 0.00012345, 2.5), 1:3)
format(sum(round((1:10000) / 2000, 3) * (1:10000)), digits = 15)
#: powers-and-logarithms-are-exact
all(10^(-12:12) == as.numeric(paste0("1e", -12:12))); log(c(8, 1000), c(2, 10)) == 3
x <- seq(0.1, 5, 0.1); identical(exp(x), sapply(x, exp)); identical(log10(x), sapply(x, log10))
#: special-functions
choose(c(50, 100, -2, 0.5), c(25, 50, 3, 2)); lchoose(10, 3); factorial(c(20, 170))
gamma(c(0.5, -1.5)); beta(2, 3); digamma(1); trigamma(1); besselJ(2, 0); besselK(1, 1, TRUE)
#: complex-numbers
polyroot(c(6, -5, 1)); polyroot(1:5); Mod(polyroot(c(1, -1.2, 0.5))); sqrt(as.complex(-1))
round(1.234 + 5.678i, 1); complex(modulus = 2, argument = pi / 3); Conj(1i); c(1i, 1) / 0
#: bits
bitwXor(5L, 1:3); bitwShiftL(1L, 30:31); bitwNot(0L); packBits(intToBits(77), "integer")
rawShift(as.raw(1:2), 4); packBits(numToBits(pi), "double")
#: sorting
sort(c("b", "A", "a", "B", "_x", "1")); rank(c(2, 1, 2, NA), "keep", "min"); rank(c(1, 1), , "last")
order(c(1, 1, 2), c("b", "a", "c"), decreasing = c(TRUE, FALSE), method = "radix")
sort(c(b = 2, a = NA, c = 1), na.last = TRUE); sort(c(3, 1, 2), index.return = TRUE)
#: long-vectors
set.seed(2); n <- 5e4; k <- sample(300, n, TRUE); x <- round(rnorm(n), 2); x[k == 7] <- NA
s <- sample(c(state.name, NA), n, TRUE); check <- function(v) sum(v * seq_along(v), na.rm = TRUE)
print(sapply(list(order(x), order(s, -k), rank(x), match(x, unique(x)), duplicated(s), k %% 7,
  k %/% 7L, s == "Ohio", s %in% "Utah", ifelse(x > 0, k, x), cut(x, 4, FALSE), table(s, k > 9),
  tapply(x, s, max), ave(k, s), findInterval(x, -2:2), pmin(x, 0), cumsum(k)), check), digits = 14)
#: sets
union(factor(1:2), factor(2:3)); intersect(1:3, c(2, 5)); setdiff(names(iris), "Species")
unique(rbind(1:2, 1:2, 3:4)); duplicated(list(1, "1", 1)); anyDuplicated(c(1, 2, 1, 2), fromLast = TRUE)
#: near-equality
all.equal(1L, 1); all.equal(c(a = 1), c(b = 1.1)); all.equal(1, 1.1, tolerance = 0.2)
all.equal(mtcars, mtcars[-1, ])[1:3]; all.equal(list(a = 1, b = "x"), list(a = 2, b = "y"))
#: lists
str(modifyList(list(a = 1, b = list(c = 2)), list(a = NULL, b = list(d = 3))))
str(relist(1:3, list(a = 0, b = list(c = c(u = 0, v = 0))))); NULL %||% 2
#: intervals
pretty(c(0, 97)); pretty(c(10, 10.1)); pretty(1234); pretty(c(-3.2, 8), 10)
set.seed(3); jitter(1:3); findInterval(1:5, c(2, 4), left.open = TRUE)
#: implicit-classes-find-methods
rev.character <- function(x) "mine"; rev("a"); diff.matrix <- function(x, ...) "rows"; diff(diag(2))
unique(table(c(1, 1, 2), c("x", "y", "y")))
#: shared-storage-is-never-changed
x <- c(1, 2, 3); for (y in list(rep(x, 1), matrix(x), pmax(x), t(x), split(x, 1)[[1]])) y[1] <- 0; x
m <- matrix(c(1, 2, 3, 4), 2); first <- m[, 1]; m[, 1] <- m[2, ]; first; m
a <- matrix(0, 2, 3); dim(a)[1:2] <- 3:2; dim(matrix(0, 2, 3))
#: hexadecimal-overflow
as.numeric(c("0x1p99999", "-0x1p99999", "0x1A"))

#: generator-kinds
for (k in c("Wich", "Mars", "Super", "L'Ecu", "Mers")) for (n in c("Box", "Inv")) for (s in c("Rou", "Rej")) {
  suppressWarnings(set.seed(3, k, n, s))
  cat(rnorm(3), sample(100, 3), sample(300, 3, TRUE, 1:300), sample(2^35, 1), runif(1), .Random.seed[1:3], "\n")
}
set.seed(1); print(RNGkind("L'Ecu")); .Random.seed; RNGkind("default"); runif(1)
#: older-versions
tryCatch(RNGversion("3.5.0"), warning = conditionMessage)
suppressWarnings(RNGversion("3.5.0")); set.seed(1); sample(10); RNGversion("4.0.0"); set.seed(1); sample(10)
#: seed-variable
exists(".Random.seed"); set.seed(1); saved <- get(".Random.seed", globalenv()); a <- runif(700)
f <- function() assign(".Random.seed", saved, envir = globalenv()); f(); identical(a, runif(700))
for (i in 1:300) { .Random.seed <- saved; b <- runif(1) }; b
rm(.Random.seed); exists(".Random.seed"); invisible(runif(1)); length(.Random.seed)
#: sample-forms
set.seed(1); sample(c(a = 1, b = 2, c = 3)); sample(factor(c("u", "v")), 3, TRUE); sample(list(1, "a"), 1); sample(3.7)
sample(numeric()); sample(0); sample(5, 0); sample(5, 2.9); sample(head(cars, 2)); sample(as.Date("2020-01-01") + 0:2, 1)
sample(c(NA, 1L), 1); sample(5, 1, prob = 5:1); sample(300, 1, prob = 1:300); sample(2.5, 8, TRUE); sample(NULL)
sample.int(100, 3, useHash = TRUE); runif(1)
#: sample-refusals
m <- function(e) tryCatch(e, error = conditionMessage)
m(sample(3, -1)); m(sample(3, NA)); m(sample(3, 2, prob = 1:2)); m(sample(3, 2, prob = c(1, 0, 0))); m(sample(2, 1, prob = c(1, NA)))
m(sample(2, 1, prob = c(1, -1))); m(sample(numeric(), 1)); m(sample(3, 1:2)); m(set.seed(NA)); m(sample(2, 1, TRUE, c(0, 0)))
#: invalid-draws
m <- function(e) tryCatch(e, condition = conditionMessage)
m(rnorm(-1)); m(rnorm(1, 0, -1)); m(runif(2, "a")); m(rgamma(1, 1, 2, 3)); m(rnbinom(1, 1)); rnorm(0); rpois(0, 1); m(rnorm(NULL))
suppressWarnings(list(rnorm(2, NA), rbinom(2, 1.5, 0.5), rpois(2, c(-1, 0)), runif(1, numeric()), rexp(1, 0), rbinom(1, 1, 2)))
#: jitter
set.seed(1); jitter(c(1, 1, 2, 4)); jitter(c(a = 5, b = 5)); jitter(1:3, amount = 0); jitter(c(0, 0), 2); jitter(c(1, NA, 3), amount = 1)

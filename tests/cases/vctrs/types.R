#: common-types-and-casts
library(vctrs)
said <- function(code) cat(tryCatch({ code; "" }, error = conditionMessage), "\n")
vec_c(TRUE, 2L, NULL, 0.5)
vec_c(factor("a"), NA, factor("b"))
vec_c(as.Date("2020-01-01"), as.POSIXct("2020-01-01 10:00", tz = "Asia/Tokyo"))
vec_c(as.difftime(1, units = "mins"), as.difftime(1, units = "hours"))
vec_rbind(data.frame(a = 1), data.frame(b = "x", a = 2L))
vec_slice(matrix(1:4, 2), c(2, NA))
vec_match(data.frame(a = 1:2, b = c("x", NA)), data.frame(a = 2:1, b = c(NA, "y")))
vec_as_names(c("a", "a", "", "b c", "1st", "if"), repair = "universal", quiet = TRUE)
list_of(1L, 2:3)[2]
said(vec_c(1, "a"))
said(vec_cast(c(1.5, 2), integer(), x_arg = "x"))
said(vec_size_common(1:2, 1:3))
said(vec_as_names(c("a", "a"), repair = "check_unique"))

#: long-keys
library(vctrs)
set.seed(1)
n <- 9000
some <- function(x) sample(x, n, TRUE)
keys <- list(some(c(NA, -5:5)), some(c(NA, sample(1e9, n))), some(c(runif(900), NA, NaN, 0, -0)),
  some(c(NA, "", paste0("k", 1:2500))), paste0("long-name-", some(6000)), some(c(TRUE, NA, FALSE)))
digest <- function(x) sum(as.numeric(x) * seq_along(x) %% 977, na.rm = TRUE)
for (k in keys) {
  cat(digest(duplicated(k)), digest(match(k, rev(k)[1:700])), digest(order(k, method = "radix")), "")
  cat(sapply(keys, function(j) vec_unique_count(data.frame(k, j))), "\n")
}

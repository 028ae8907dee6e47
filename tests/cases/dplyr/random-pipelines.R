#: with-and-without-grouped-kernels
suppressMessages(library(dplyr))
one <- function(x) x[[sample.int(length(x), 1)]]
awkward <- function(n) {
  some <- function(x) x[sample.int(length(x), n, TRUE)]
  tibble(
    g = some(c("a", "b", "B", NA)),
    f = factor(some(c("lo", "hi", NA)), c("lo", "mid", "hi")),
    k = some(c(1, 2, NA, NaN)),
    i = some(c(-2:4, NA)),
    x = some(one(list(c(0.1, 0.2, -0.3, 1e10, 7), c(1.5, 2, -4, NA, 0), c(1, 2.5, NA, NaN, Inf, -Inf)))),
    l = some(c(TRUE, FALSE, TRUE, NA)),
    d = as.Date("2020-02-28") + some(c(0:3, NA))
  )
}
spread <- function(v, skip = TRUE) {
  centre <- mean(v, na.rm = skip)
  abs(v - centre)
}
summaries <- expression(
  sum(x), sum(i, na.rm = TRUE), sum(l), mean(x, na.rm = TRUE), mean(i), mean(l, na.rm = TRUE),
  min(x), max(i, na.rm = TRUE), max(d), min(l), mean(d, na.rm = TRUE), median(x, na.rm = TRUE),
  median(i, na.rm = TRUE), median(i), sd(x), var(i, na.rm = TRUE), IQR(i, na.rm = TRUE),
  quantile(x, 0.3, na.rm = TRUE), n(), n_distinct(g), n_distinct(x, na.rm = TRUE), length(unique(f)),
  any(l), all(l, na.rm = TRUE), first(g), last(f, na_rm = TRUE), nth(d, 2), first(i, order_by = x),
  nth(i, -2, default = 0L), sum(x[l]), mean(i[x > 0], na.rm = TRUE), x[1], g[n()], sum(is.na(x)) / n(),
  max(spread(i), 0, na.rm = TRUE), sum(spread(x)), sum(c(i, k), na.rm = TRUE), paste(first(g), n()),
  if_else(n() > 2, "many", "few"), ifelse(any(l), 1L, 0.5), sum(g %in% c("a", NA)), g[which.max(i)][1]
)
windows <- expression(
  lag(x), lead(f, 2), lag(i, default = 0L, order_by = d), row_number(), row_number(x), min_rank(desc(i)),
  dense_rank(g), percent_rank(x), cume_dist(d), ntile(i, 3), cumsum(x), cumsum(i), cummax(x), cummin(i),
  cumsum(l), cumany(l), cummean(i), x - mean(x, na.rm = TRUE), spread(i), i / sum(i), d - min(d),
  coalesce(i, n()), if_else(l, x, i), ifelse(l, g, NA), between(i, 0, n()), na_if(i, first(i)),
  case_when(i > 1 ~ "big", l ~ g, .default = "other"), case_when(x > mean(x) ~ 1L, TRUE ~ n()),
  pmin(x, i, na.rm = TRUE), round(x / n(), 1), consecutive_id(g), cur_group_id(), rev(i)
)
tests <- expression(
  l, x > 0, i >= median(i, na.rm = TRUE), n() > 1, row_number() <= 2, !is.na(d), g %in% c("a", "b"),
  f != "lo", x == max(x), if_any(c(i, x), is.na), if_all(c(i, k), ~ .x > 0), d > first(d)
)
keys <- list("g", "f", "k", "l", "d", c("g", "f"), c("f", "l"), c("k", "i"))
other <- function() call("awkward", one(c(0, 3, 6)))
step <- function() {
  by <- one(keys)
  column <- as.name(one(c("x", "i", "g", "f", "d")))
  join <- as.name(one(c("left_join", "inner_join", "right_join", "full_join", "semi_join", "anti_join")))
  switch(sample.int(14, 1),
    bquote(mutate(., w = .(one(windows)))),
    bquote(mutate(., v = .(one(windows)), s = .(one(summaries)))),
    bquote(filter(., .(one(tests)))),
    bquote(filter_out(., .(one(tests)))),
    bquote(arrange(., desc(.(column)), k)),
    bquote(distinct(., .(column), .keep_all = TRUE)),
    bquote(slice_max(., .(column), n = .(one(1:2)), with_ties = .(one(c(TRUE, FALSE))))),
    bquote(slice_min(., .(column), prop = 0.6, na_rm = .(one(c(TRUE, FALSE))))),
    bquote(slice_tail(., n = .(one(c(-1, 2))))),
    bquote(slice(., .(one(expression(n(), -1, 2:3, which.min(i)))))),
    bquote(slice_sample(., prop = 0.7)),
    bquote(add_count(., .(column), name = "m")),
    bquote(.(join)(., select(.(other()), all_of(.(by)), z = x), by = .(by))),
    bquote(.(join)(., select(.(other()), G = g, I = i), by = .(one(expression(
      join_by(i >= I), join_by(g == G, i < I), join_by(closest(i > I)), join_by(g == G, closest(i <= I))
    )))))
  )
}
pipeline <- function() {
  by <- lapply(one(keys), as.name)
  grouping <- switch(one(c(1, 1, 1, 2, 3, 4)),
    as.call(c(quote(group_by), quote(.), by)),
    as.call(c(quote(group_by), quote(.), by, .drop = FALSE)),
    quote(rowwise(.)),
    quote(.)
  )
  last <- switch(one(c(1, 1, 1, 2, 3, 4)),
    bquote(summarise(., a = .(one(summaries)), b = .(one(summaries)), .groups = "keep")),
    bquote(reframe(., a = .(one(windows)), b = .(one(summaries)))),
    bquote(count(., l, wt = i, name = "t")),
    quote(.)
  )
  c(grouping, replicate(one(0:2), step()), last)
}
run <- function(seed, kernels) {
  options(rlite.grouped_kernels = kernels)
  set.seed(seed)
  . <- awkward(one(c(0, 1, 5, 12, 12, 12)))
  steps <- pipeline()
  tryCatch(suppressWarnings({ for (each in steps) . <- eval(each); . }), error = function(e) "error")
}
cells <- function(x) if (is.double(x) && !is.object(x)) sprintf("%.12g", x + 0) else as.character(x)
for (seed in 1:120) {
  result <- run(seed, TRUE)
  cat(seed, identical(result, run(seed, FALSE)), class(result)[1], "")
  if (is.data.frame(result)) {
    cat(group_vars(result), group_size(result), "\n")
    for (name in names(result)) cat(" ", name, class(result[[name]]), cells(result[[name]]), "\n")
  }
}

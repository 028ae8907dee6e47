#: ragged-lists
x <- list(a = list(1, list(2)), b = 3)
for (depth in c(2, 3, 4, -1, -2)) for (ragged in c(TRUE, FALSE))
  cat(tryCatch(deparse(purrr::map_depth(x, depth, length, .ragged = ragged)), error = function(e) "error"), "\n")
for (f in c(purrr::map_depth, purrr::modify_depth)) for (ragged in c(TRUE, FALSE)) for (x in list(1:2, list(1:2), list(list(1:2)))) for (depth in 1:3)
  cat(tryCatch(deparse(f(x, depth, function(v) v * 2L, .ragged = ragged)), error = function(e) "error"), "\n")

#: modify-at-keeps-a-data-frame
str(purrr::modify_at(head(cars, 2), "dist", as.character))

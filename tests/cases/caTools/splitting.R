#: copies-stay-together
set.seed(1)
caTools::sample.split(rep(1:2, each = 8), 0.5, group = rep(1:8, each = 2))
.Last.value[1:2]
caTools::sample.split(rep(1:2, c(9, 1)), 0.3)

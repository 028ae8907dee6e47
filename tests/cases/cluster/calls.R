#: long_calls_print_on_one_line
cluster::agnes(mtcars[1:4, ], metric = "manhattan", stand = TRUE, method = "complete", keep.diss = FALSE)

#: margins-of-all-keys-and-of-one
reshape2::dcast(mtcars, cyl ~ am, mean, value.var = "mpg", margins = TRUE)
reshape2::dcast(mtcars, cyl + vs ~ am, length, value.var = "mpg", margins = "vs")

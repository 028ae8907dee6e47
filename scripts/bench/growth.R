#: assigning-elements
x <- numeric(n)
timed(for (i in 1:n) x[i] <- i)

#: appending-to-a-vector
x <- c()
timed(for (i in 1:n) x[length(x) + 1] <- i)

#: appending-to-a-list
x <- list()
timed(for (i in 1:n) x[[length(x) + 1]] <- c(i, 1))

#: assigning-cells
d <- data.frame(a = 1:n, b = 0)
timed(for (i in 1:n) { d[i, "b"] <- i; d$a[i] <- 0L })

#: parsing
text <- rep("y <- f(x[1], b = 2) + 3", n / 10)
timed(parse(text = text))

#: printing
options(max.print = 1e7)
x <- sqrt(1:n)
timed({ print(x); print(data.frame(x, label = "a")) })

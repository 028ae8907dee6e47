#: order_and_direction
show <- function(lines) for (line in lines) cat(line$level, length(line$x), line$x[1:2], line$y[1:2], "\n")
show(contourLines(volcano))
set.seed(2)
z <- matrix(rnorm(144), 12)
z[sample(144, 12)] <- NA
show(contourLines(z, levels = 0))
#: saddles_and_ties
for (level in c(0, 0.25, 0.5, 1)) str(contourLines(1:2, 1:2, diag(2), levels = level))

#: far-tails-of-the-studentized-range
signif(ptukey(c(12, 15, 20), 5, 137, lower.tail = FALSE), 2)

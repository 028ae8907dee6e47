#: grepRaw
grepRaw("b+", "abbcb")
grepRaw("b+", "abbcb", offset = 3, all = TRUE)
grepRaw("B+", "abbcb", ignore.case = TRUE, value = TRUE, all = TRUE)
grepRaw("b+", "abbcb", value = TRUE, invert = TRUE)
grepRaw(as.raw(c(0, 255)), as.raw(c(1, 0, 0, 255)), fixed = TRUE)
grepRaw("z", "a", value = TRUE)

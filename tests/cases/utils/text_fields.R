#: captured-groups
str(strcapture("(\\d+)-(\\w+)", c("1-a", "x"), data.frame(n = integer(), s = character())))
#: edit-distances
adist("kitten", c(a = "sitting", b = "", c = NA))
adist(c("lazy", "HaLlo"), c("lasy", "hallo"), ignore.case = TRUE)
adist("lasy", "1 lazy 2", partial = TRUE)
adist("ab", c("b", "abc", "ax"), costs = list(ins = 2, del = 3, sub = 10))

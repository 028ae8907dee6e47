#: bquote-gives-the-empty-argument
do.call("[", list(matrix(1:4, 2), bquote(), 2))
identical(list(bquote()), alist(, )[1])

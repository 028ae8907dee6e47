#: r_itself
citation()
toBibtex(citation())
citation("stats")$title
#: entries
b <- bibentry("Article", title = "On Things", author = c(person(c("Ada", "B"), "Love"), person("Carl", "Gauss")),
  journal = "Journal of X", year = 2020, volume = 3, number = 2, pages = "1--10", doi = "10.1/x", key = "k")
b
print(b, style = "citation")
all <- c(b, bibentry("Book", title = "A Book", author = person("Ada", "Love"), publisher = "Pub", address = "York",
    year = 1999, edition = "Second", isbn = "123", note = "A note"),
  bibentry("Misc", title = "T", author = "Al Bo", year = 2001, note = "n", howpublished = "Web"))
all[2:3]
unlist(all$year)
toBibtex(all[-1])

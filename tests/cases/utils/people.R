#: made_and_printed
ada <- person("Ada", "Lovelace", email = "ada@example.org", role = c("aut", "cre"))
both <- c(ada, person(c("Mary", "F."), "Somerville", comment = c(ORCID = "0000-0002-1825-0097")))
both
format(both, include = c("family", "given"))
both[2]$given
both$role
length(both)
as.character(person("The Society", role = "cph"))
#: from_text
p <- as.person("Ada Lovelace <ada@example.org> [aut, cre], Mary F. Somerville (tables, and more) and Caroline Herschel")
p
p[[2]]$family

suppressPackageStartupMessages(library(shapes))
search()[2]
ls("package:shapes")
square(2)
c(area(square(3)), area(square()))
metres(4)
getOption("rulers.loaded")
Circle(radius = 2)
perimeter(Circle(radius = 1))
tryCatch(Circle(radius = -1), error = conditionMessage)
tiles
identical(shapes::tiles, tiles)
tally()
tally()
shapes:::state$name
median <- function(x) "masked"
typical(1:3)
nobs(1:3)
tryCatch(stats::nobs(1:3), error = conditionMessage)
tryCatch(shapes::usual_side, error = conditionMessage)
shapes:::usual_side
exists("area.square")
environment(square)
environmentName(parent.env(environment(square)))
tryCatch(assign("square", 1, asNamespace("shapes")), error = conditionMessage)
identical(environment(unserialize(serialize(square, NULL))), asNamespace("shapes"))
readLines(system.file("extdata", "note.txt", package = "shapes"))
packageVersion("shapes")
packageDescription("shapes")$Title
getNamespaceName(topenv(environment(area)))
tryCatch(unloadNamespace("rulers"), error = conditionMessage)
detach("package:shapes", unload = TRUE)
isNamespaceLoaded("shapes")
shapes::tally()

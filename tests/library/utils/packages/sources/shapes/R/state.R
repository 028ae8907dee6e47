state <- new.env()
state$count <- 0
same_state <- state
usual_side <- NA_real_

tally <- function() {
  state$count <- state$count + 1
  same_state$count
}

.onLoad <- function(libname, pkgname) state$name <- pkgname
.onAttach <- function(libname, pkgname) packageStartupMessage("Welcome to ", pkgname)

#: a_script_goes_on_after_its_error_code
options(error = expression(NULL))
stop("first")
options(error = function() cat("handled:", geterrmessage()))
f <- function() {
  on.exit(cat("left f\n"))
  stop("second")
}
for (i in 1:3) f()
i
tryCatch(f(), error = conditionMessage)
options(error = quote(cat("quoted\n")))
log(-1:1, "a")
print("end")
#: error_code_can_end_the_script
options(error = function() quit(status = 0))
print("before")
stop("now")
print("after")

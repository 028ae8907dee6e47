#: alerts-headings-and-conditions
library(cli)
shown <- function(code) withCallingHandlers(code, message = function(m) {
  cat(conditionMessage(m)); invokeRestart("muffleMessage")
})
n <- 2
long <- paste(rep("some words", 12), collapse = " ")
shown({
  cli_text("Found {n}   file{?s}", " here\nand there")
  cli_text(long)
  cli_text()
  cli_alert("a"); cli_alert_success("{n} done"); cli_alert_danger("b"); cli_alert_warning("c")
  cli_alert_info(long); cli_alert_info(long, wrap = TRUE)
  cli_bullets(c("plain", x = "bad {n}", i = long, " " = "more", "*" = "dot", ">" = "go", v = "ok"))
  cli_h1("Title {n}"); cli_h2("Part"); cli_h3("Bit"); cli_text("after"); cli_h2("Again")
  cli_ul(c("one", "two {n}")); cli_ol(c("one", "two")); cli_dl(c(a = "one", b = "two"))
  cli_rule(); cli_rule(left = "L"); cli_rule(center = "C"); cli_rule(left = "L", right = "R")
  cli_verbatim("a   {b}")
})
f <- function(x) cli_abort(c("{.arg x} must be numeric,   not {.cls {class(x)}}.", i = long, "plain"),
                           class = "mine", data = 1)
e <- tryCatch(f("a"), error = identity)
class(e); conditionCall(e); e$data
writeLines(conditionMessage(e))
writeLines(tryCatch(cli_abort(c(long, "second")), error = conditionMessage))
writeLines(tryCatch(cli_warn(c("{n} row{?s}", x = long)), warning = conditionMessage))
writeLines(tryCatch(cli_inform(c(v = "{n} row{?s}", long)), message = conditionMessage))
format_error(c("a {n}", i = "b")); format_warning(c("a", i = "b")); format_message(c("a", i = "b"))
class(tryCatch(cli_text("a"), message = identity))
writeLines(tryCatch(cli_warn(paste(rep("a", 60), collapse = " ")), warning = conditionMessage))
writeLines(tryCatch(cli_abort(paste(rep("a", 60), collapse = " ")), error = conditionMessage))
steps <- function() { cli_progress_bar("Work", total = 3); for (i in 1:3) cli_progress_update(); "done" }
steps()
purrr::map_int(1:3, function(i) i * 2L, .progress = "Work")

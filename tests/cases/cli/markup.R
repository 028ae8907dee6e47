#: inline-markup-and-plurals
library(cli)
say <- function(...) cat(format_inline(..., .envir = parent.frame()), "\n", sep = "")
x <- c("a", "b", "c")
for (style in c("arg", "code", "var", "fn", "fun", "cls", "val", "str", "file", "path", "pkg",
                "field", "emph", "strong", "url", "email", "envvar", "key", "kbd", "or", "q",
                "run", "help", "topic", "type", "obj_type_friendly", "dd", "unknown")) {
  say(paste0(style, ": {.", style, " one} | {.", style, " {x}} | {.", style, " {x[1]}} | {.",
             style, " a {x[1:2]} b}"))
}
say("{x} / {x[1:2]} / {1:30} / {character()} / {NULL} / {NA} / {pi} / {{x}} / {list(1, 'a')}")
say("{.val {pi}} {.val {c(1.5, NA, 100000)}} {.val {TRUE}} {.val {NA_character_}} {.val {factor('u')}} {.val {2L}}")
say("{.or {.val {x}}}; {.or {x[1:2]}}; {.code {.val {x}}}; {.val {'a\"b'}}")
for (n in 0:2) say("{n} file{?s} {?is/are} {?no/one/many}; {no(n)} director{?y/ies}")
for (n in 0:2) say("Column{?s} {.var {x[seq_len(n)]}} {?is/are} absent")
say("{qty(2)}It{?/ems} {length(x)} {qty(x[1])}thing{?s}")
pluralize("{3} cat{?s} and {x}")
for (v in list(1, 1L, "a", 1:2, c(1, 2), NULL, NA, TRUE, list(), list(1), mtcars, sum, factor(1), matrix(1:4, 2), character()))
  say("{.obj_type_friendly {v}}; {.type {v}}")
say("{.href [text](https://example.org)}; {.help [f](pkg::f)}")
ansi_collapse(x, last = " or ")
col_red("a", "b")
#: quotes-continued-lines-and-marks
cli::format_inline("it's {.emph don't} {paste0('a', '}')} {.emph won't}")
tryCatch(cli::cli_inform("one\\\n two"), message = conditionMessage)
for (often in c("once", "regularly")) {
  print(tryCatch(cli::cli_warn("a", .frequency = often, .frequency_id = often), warning = conditionMessage))
  print(tryCatch(cli::cli_inform("a", .frequency = often, .frequency_id = toupper(often)), message = conditionMessage))
}
unlist(cli::symbol[c("tick", "cross", "info", "bullet", "arrow_right", "line", "ellipsis", "warning", "star")], use.names = FALSE)
cli::rule(left = "a")
cli::ansi_strip("\033[31mred\033[39m")

#: inline-numbers-knit-and-purl
inline <- function(x) writeLines(knitr::knit(text = paste0("a `r ", x, "`"), quiet = TRUE))
for (x in c("1.3e-10", "123456.789", "9999.123456789", "1e5", "100000L", "0.001234567891", "pi",
            "c(1.5, -2e-7, NA, Inf, 0)", "-1e10", "1e-4", "list(1e-9, 'a')", "factor('a')")) inline(x)
options(scipen = 3, digits = 3)
for (x in c("1.3456e-10", "123456.789", "12345678")) inline(x)
options(scipen = 0, digits = 7)
text <- c("a", "```{r fit}", "# c", "x <- 1:3", "x", "message('m')", "```")
writeLines(trimws(knitr::knit(text = text, quiet = TRUE)))
writeLines(trimws(knitr::purl(text = text, quiet = TRUE)))

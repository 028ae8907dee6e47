"""The readr package: text files to tibbles and back, with a stated type for each column."""

VERSION = "2.2.0"
IMPORTS = ("base", "hms", "rlang", "tibble", "tidyselect", "utils", "vctrs")

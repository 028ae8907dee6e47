"""The stringr package: text functions that take the string first, with ICU's patterns."""

VERSION = "1.6.0"
REEXPORTS = {"magrittr": "%>%"}
IMPORTS = ("base", "rlang", "vctrs")

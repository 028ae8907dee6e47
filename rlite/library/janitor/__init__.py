"""The janitor package: cleaning names and tables, and counting with totals and percentages."""

VERSION = "2.2.1"
REEXPORTS = {"magrittr": "%>%", "dplyr": ""}
IMPORTS = ("dplyr", "tidyselect", "vctrs")

"""The tibble package: data frames that print briefly and never drop to a vector."""

VERSION = "3.3.1"
REEXPORTS = {"magrittr": "%>%", "rlang": "has_name"}
IMPORTS = ("base", "rlang", "vctrs")
OFFERS = (
    "frames",
    "printing",
)

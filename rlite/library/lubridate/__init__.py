"""The lubridate package: reading dates, taking them apart, and arithmetic with spans of time."""

VERSION = "1.9.5"
REEXPORTS = {"dplyr": "intersect union setdiff"}
IMPORTS = ("base", "rlang")

"""The flights that left New York in 2013."""

VERSION = "1.0.2"
REEXPORTS = {"tibble": ""}

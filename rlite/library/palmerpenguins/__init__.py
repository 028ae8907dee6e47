"""Measurements of penguins near Palmer Station."""

VERSION = "0.1.1"
REEXPORTS = {"tibble": ""}

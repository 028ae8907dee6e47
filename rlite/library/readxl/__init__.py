"""The readxl package."""

IMPORTS = ("base", "tibble", "utils")

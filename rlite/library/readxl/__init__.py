"""The readxl package."""

IMPORTS = ("base", "tibble")

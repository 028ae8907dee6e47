"""The broom package: fits and tests as tibbles."""

VERSION = "1.0.13"
IMPORTS = ("tibble",)

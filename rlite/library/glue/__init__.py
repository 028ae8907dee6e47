"""Text with R code in braces."""

VERSION = "1.8.1"
IMPORTS = ("base", "rlang")
OFFERS = (
    "interpolation",
    "templates",
)

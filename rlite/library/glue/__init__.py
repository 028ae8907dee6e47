"""Text with R code in braces."""

IMPORTS = ("base", "rlang")

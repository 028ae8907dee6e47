"""Stepwise selection of linear models by p-value, adjusted R-squared and other measures."""

IMPORTS = ("base", "graphics", "stats")

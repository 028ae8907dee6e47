"""As much of the grid package as arranging ggplots needs."""

IMPORTS = ("ggplot2",)

"""Labels for the axes of ggplots."""

IMPORTS = ("ggplot2",)

"""Labels for the axes of ggplots."""

IMPORTS = ("RColorBrewer", "ggplot2")

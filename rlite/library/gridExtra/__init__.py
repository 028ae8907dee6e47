"""Several ggplots on one page."""

IMPORTS = ("ggplot2", "grDevices", "graphics")

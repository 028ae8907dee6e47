"""The cowplot package: grids of labelled plots, and plain themes."""

VERSION = "1.2.0"
IMPORTS = ("ggplot2",)

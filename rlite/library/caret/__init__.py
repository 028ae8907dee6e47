"""Partitions of data, and measures of prediction."""

DEPENDS = ("ggplot2", "lattice")
IMPORTS = ("base", "stats")

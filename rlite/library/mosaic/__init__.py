"""Simulation, and summaries by formula, for teaching statistics."""

DEPENDS = ("dplyr", "lattice", "ggplot2", "ggformula", "mosaicData")
IMPORTS = ("base", "stats")

"""Simulation, and summaries by formula, for teaching statistics."""

DEPENDS = ("lattice", "mosaicData")
IMPORTS = ("base", "stats")

"""Simulation, and summaries by formula, for teaching statistics."""

DEPENDS = ("mosaicData",)
IMPORTS = ("base", "stats")

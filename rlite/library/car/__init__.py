"""The car package: companions to applied regression."""

DEPENDS = ("carData",)
IMPORTS = ("MASS", "base", "graphics", "stats")

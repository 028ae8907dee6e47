"""The MASS package."""

IMPORTS = ("base", "graphics", "stats")
OFFERS = ("linear_models",)

"""Lasso, ridge and elastic-net regression."""

DEPENDS = ("Matrix",)
IMPORTS = ("Matrix", "base", "grDevices", "graphics", "stats")

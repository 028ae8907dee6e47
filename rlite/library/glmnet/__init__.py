"""Lasso, ridge and elastic-net regression."""

IMPORTS = ("base", "grDevices", "graphics")

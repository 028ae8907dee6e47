"""The boot package."""

IMPORTS = ("base", "graphics", "stats")

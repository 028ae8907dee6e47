"""The tools package."""

IMPORTS = ("base",)

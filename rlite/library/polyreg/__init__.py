"""Polynomial regression and classification."""

IMPORTS = ("base",)

"""Regression splines."""

IMPORTS = ("stats",)

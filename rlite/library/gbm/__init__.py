"""Gradient boosting with trees."""

IMPORTS = ("base", "stats", "tree")

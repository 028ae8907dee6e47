"""Breiman and Cutler's random forests."""

IMPORTS = ("base", "stats", "tree")

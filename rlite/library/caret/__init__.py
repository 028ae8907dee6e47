"""Partitions of data, and measures of prediction."""

IMPORTS = ("base", "stats")

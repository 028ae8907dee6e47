"""Medoids, hierarchies and fuzzy clusters, from dissimilarities of mixed variables."""

IMPORTS = ("base",)

"""Weighted nearest neighbours."""

IMPORTS = ("stats",)

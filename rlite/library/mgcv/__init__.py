"""Generalised additive models whose smoothness is estimated."""

IMPORTS = ("stats",)

"""Survival analysis: curves, tests, and proportional-hazards and parametric regression."""

IMPORTS = ("stats",)

"""Multinomial logistic regression."""

IMPORTS = ("stats",)

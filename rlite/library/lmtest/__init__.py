"""The lmtest package."""

IMPORTS = ("stats",)

"""Linear and generalised linear mixed models."""

IMPORTS = ("stats",)

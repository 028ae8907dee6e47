"""The lmtest package."""

IMPORTS = ("lme4", "stats")

"""Support vector machines, tuning by cross-validation, and moments."""

IMPORTS = ("base", "stats")

"""The MASS package."""

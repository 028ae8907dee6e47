"""Telling users that a function or an argument is deprecated."""

VERSION = "1.0.5"
IMPORTS = ("cli", "rlang")

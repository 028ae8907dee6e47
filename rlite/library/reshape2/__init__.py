"""Melting data into a long form, and casting it into a wide one."""

VERSION = "1.4.5"
IMPORTS = ("rlang", "tidyr", "vctrs")

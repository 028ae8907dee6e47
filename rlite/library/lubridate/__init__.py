"""The lubridate package: reading dates, taking them apart, and arithmetic with spans of time."""

VERSION = "1.9.5"
IMPORTS = ("base", "rlang")

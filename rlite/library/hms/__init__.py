"""The hms package: times of day, kept as seconds since midnight."""

VERSION = "1.1.4"
IMPORTS = ("base",)
OFFERS = ("times",)

"""The language in which columns are chosen."""

VERSION = "1.2.1"
IMPORTS = ("rlang",)
OFFERS = ("selection",)

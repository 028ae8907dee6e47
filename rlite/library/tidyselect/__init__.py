"""The language in which columns are chosen."""

IMPORTS = ("rlang",)
OFFERS = ("selection",)

"""The vctrs package: the rules of size, type and order that the tidyverse's packages share."""

VERSION = "0.7.3"
IMPORTS = ("base",)
OFFERS = (
    "combining",
    "errors",
    "frames",
    "groups",
    "keys",
    "lists",
    "names",
    "slices",
    "types",
)

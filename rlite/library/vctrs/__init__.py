"""The vctrs package: the rules of size, type and order that the tidyverse's packages share."""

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

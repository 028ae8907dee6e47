"""Tidy evaluation, conditions with bullets, and tools for language objects."""

IMPORTS = ("vctrs",)
OFFERS = (
    "capturing",
    "conditions",
    "functions",
    "masks",
    "quosures",
)

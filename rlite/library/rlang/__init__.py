"""Tidy evaluation, conditions with bullets, and tools for language objects."""

VERSION = "1.3.0"
IMPORTS = ("vctrs",)
OFFERS = (
    "capturing",
    "conditions",
    "functions",
    "hashing",
    "masks",
    "quosures",
    "signalling",
    "types",
)

"""S4 classes and methods, and reference classes."""

IMPORTS = ("base",)
OFFERS = (
    "definitions",
    "dispatch",
    "generics",
    "hierarchy",
)

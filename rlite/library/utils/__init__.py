"""Reading and writing tables, and looking at objects."""

IMPORTS = ("base",)
OFFERS = (
    "tables.bulk",
    "tables.doubts",
    "tables.layout",
)

"""Reading and writing tables, and looking at objects."""

IMPORTS = ("base",)
OFFERS = (
    "packages.installation",
    "tables.bulk",
    "tables.doubts",
    "tables.layout",
)

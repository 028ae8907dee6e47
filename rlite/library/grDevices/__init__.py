"""Graphics devices and colours."""

IMPORTS = ("base",)
OFFERS = (
    "bitmaps",
    "colour",
    "coordinates",
    "devices",
    "display",
    "fonts",
    "palettes",
    "parameters",
    "rendering",
    "symbols",
    "ticks",
    "typefaces",
)

"""Graphics devices and colours."""

IMPORTS = ("base",)
OFFERS = (
    "colour",
    "coordinates",
    "devices",
    "display",
    "fonts",
    "palettes",
    "parameters",
    "pdf",
    "rendering",
    "symbols",
    "ticks",
    "typefaces",
)

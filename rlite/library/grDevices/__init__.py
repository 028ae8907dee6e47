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
    "rendering",
    "symbols",
    "ticks",
)

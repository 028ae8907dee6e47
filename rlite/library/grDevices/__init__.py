"""Graphics devices and colours."""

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

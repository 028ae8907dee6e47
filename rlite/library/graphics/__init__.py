"""Base graphics."""

IMPORTS = ("base", "grDevices")
OFFERS = (
    "additions",
    "axes",
    "calendar",
    "curves",
    "formulas",
    "histogram",
    "legend",
    "panels",
    "par",
    "pen",
    "plot",
    "plotmath",
    "settings",
    "surfaces",
)

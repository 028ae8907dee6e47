"""What R Markdown reports call."""

IMPORTS = ("base", "grDevices", "reticulate")
OFFERS = (
    "document",
    "inline",
    "knitting",
    "weaving",
)

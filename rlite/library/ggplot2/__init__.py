"""The ggplot2 package."""

DEPENDS = ("tibble",)  # its data sets are tibbles
IMPORTS = ("RColorBrewer", "base", "grDevices", "graphics")
OFFERS = (
    "aesthetics",
    "plots",
    "viewports",
)

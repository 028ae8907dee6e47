"""The ggplot2 package."""

DEPENDS = ("tibble",)  # its data sets are tibbles
IMPORTS = ("RColorBrewer", "grDevices", "graphics", "rlang")
OFFERS = (
    "aesthetics",
    "plots",
    "viewports",
)

"""The ggplot2 package."""

DEPENDS = ("tibble",)  # its data sets are tibbles
VERSION = "4.0.3"
REEXPORTS = {
    "rlang": "as_label enexpr enexprs enquo enquos ensym ensyms expr quo quo_name quos sym syms"
}
IMPORTS = ("RColorBrewer", "grDevices", "graphics", "maps", "rlang")
OFFERS = (
    "aesthetics",
    "components",
    "compositions",
    "insets",
    "labellers",
    "plots",
    "viewports",
)

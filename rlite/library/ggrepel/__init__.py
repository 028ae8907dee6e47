"""The ggrepel package: labels that do not overlap."""

VERSION = "0.9.6"
DEPENDS = ("ggplot2",)
REEXPORTS = {"ggplot2": ""}
IMPORTS = ("ggplot2",)

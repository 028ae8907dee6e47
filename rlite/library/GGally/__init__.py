"""The GGally package: a matrix of ggplots."""

VERSION = "2.4.0"
DEPENDS = ("ggplot2",)
REEXPORTS = {"ggplot2": ""}
IMPORTS = ("ggplot2",)

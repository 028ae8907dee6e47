"""The patchwork package: ggplots put together with `+`, `|` and `/`."""

VERSION = "1.3.2"
REEXPORTS = {"ggplot2": ""}
IMPORTS = ("ggplot2",)

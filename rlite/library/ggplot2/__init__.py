"""The ggplot2 package."""

DEPENDS = ("tibble",)  # its data sets are tibbles

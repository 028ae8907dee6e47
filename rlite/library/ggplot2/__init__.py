"""The ggplot2 package."""

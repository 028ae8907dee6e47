"""Labels for the axes of ggplots."""

"""Several ggplots on one page."""

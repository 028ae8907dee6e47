"""From the R lists that describe a ggplot to plotnine. Imported only when a plot is drawn."""

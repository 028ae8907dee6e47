"""The ggformula package: ggplot2's layers, written with formulas."""

"""The plot methods of the stats package."""

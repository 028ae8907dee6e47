"""Nearest-neighbour search, regression and classification."""

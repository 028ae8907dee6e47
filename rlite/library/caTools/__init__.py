"""Splitting data for training and testing, areas under curves, and moving windows."""

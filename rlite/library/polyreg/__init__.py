"""Polynomial regression and classification."""

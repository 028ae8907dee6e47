"""Interpolation, densities and smoothers."""

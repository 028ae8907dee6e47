"""Interpolation between scattered points."""

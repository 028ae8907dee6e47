"""Splines and local regression."""

"""Roots, minima and integrals of functions that the caller supplies."""

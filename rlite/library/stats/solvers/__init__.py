"""Roots, minima, integrals and derivatives."""

"""Factors and tables of counts."""

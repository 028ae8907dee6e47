"""Cynthia Brewer's palettes."""

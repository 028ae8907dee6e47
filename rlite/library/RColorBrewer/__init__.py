"""Cynthia Brewer's palettes."""

OFFERS = ("palettes",)

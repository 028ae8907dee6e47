"""Outlines of countries, of the states and counties of the USA, and of a few other regions."""

VERSION = "3.4.3"
OFFERS = ("polygons",)

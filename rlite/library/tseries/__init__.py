"""Tests of time series: unit roots, stationarity, normality and randomness."""

VERSION = "0.10-63"
IMPORTS = ("stats",)
OFFERS = ("unit_roots",)

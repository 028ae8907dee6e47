"""The tibble package: data frames that print briefly and never drop to a vector."""

IMPORTS = ("base",)
OFFERS = ("frames",)

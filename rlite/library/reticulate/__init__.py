"""Python from R."""

OFFERS = ("running",)

"""The car package: companions to applied regression."""

DEPENDS = ("carData",)

"""The parallel package, on Dask's distributed engine."""

IMPORTS = ("base",)
OFFERS = (
    "nodes",
    "schedulers",
)

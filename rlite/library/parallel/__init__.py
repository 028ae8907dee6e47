"""The parallel package, on Dask's distributed engine."""

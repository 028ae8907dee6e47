"""The arrow package: Parquet files, and data sets that stay on disk."""

IMPORTS = ("base", "parallel", "stats", "tibble")

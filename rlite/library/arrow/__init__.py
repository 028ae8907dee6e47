"""The arrow package: Parquet files, and data sets that stay on disk."""

IMPORTS = ("base", "dplyr", "parallel", "rlang", "stats", "tibble", "tidyselect", "vctrs")

"""The arrow package: Parquet files, and data sets that stay on disk."""

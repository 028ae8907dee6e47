"""Summaries, quantiles, covariances, tables and reshaping."""

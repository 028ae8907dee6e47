"""Partitioning around medoids, and silhouettes."""

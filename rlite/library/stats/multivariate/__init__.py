"""Distances, clusters and components."""

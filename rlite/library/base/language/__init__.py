"""Calls, environments, conditions and dispatch."""

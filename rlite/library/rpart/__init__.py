"""Recursive partitioning, with surrogate splits and cost-complexity pruning."""

IMPORTS = ("base", "stats", "tree")

"""Lasso, ridge and elastic-net regression."""

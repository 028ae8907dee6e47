"""Pipes."""

IMPORTS = ("base",)

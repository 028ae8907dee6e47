"""S4 classes and methods, and reference classes."""

IMPORTS = ("base",)

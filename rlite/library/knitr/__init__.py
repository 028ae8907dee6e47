"""What R Markdown reports call."""

IMPORTS = ("base",)

"""What R Markdown reports call."""

"""The readxl package."""

"""Installed packages: where they are kept, and how they are loaded."""

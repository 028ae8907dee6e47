"""Support vector machines as formal objects."""

IMPORTS = ("methods", "stats")

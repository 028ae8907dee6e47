"""Support vector machines as formal objects."""

IMPORTS = ("base", "e1071", "methods", "stats")

"""The stats4 package's maximum likelihood fits."""

IMPORTS = ("methods", "stats")

"""The lattice package: a panel for each level of some factors, drawn with base graphics."""

VERSION = "0.23-1"

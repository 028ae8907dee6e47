"""Best-subset and stepwise search for linear regression."""

IMPORTS = ("grDevices", "graphics", "stats")

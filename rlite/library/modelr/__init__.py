"""The modelr package: predictions, grids and resamples for pipelines."""

VERSION = "0.1.11"
REEXPORTS = {"magrittr": "%>%", "tibble": ""}
IMPORTS = ("tibble",)

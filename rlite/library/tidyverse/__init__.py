"""The tidyverse package, which attaches the core packages."""

from rlite.toolkit.catalog import CATALOG

_CORE = ("ggplot2", "tibble", "tidyr", "readr", "purrr", "dplyr", "stringr", "forcats", "lubridate")
DEPENDS = tuple(filter(CATALOG.has_package, _CORE))

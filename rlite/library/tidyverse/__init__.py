"""The tidyverse package, which attaches the core packages."""

DEPENDS = (
    "ggplot2",
    "tibble",
    "tidyr",
    "readr",
    "purrr",
    "dplyr",
    "stringr",
    "forcats",
    "lubridate",
)
VERSION = "2.0.0"

"""Reshaping data frames: longer and wider, split and joined, nested and complete."""

VERSION = "1.3.2"

REEXPORTS = {
    "magrittr": "%>%",
    "tibble": "as_tibble tibble tribble",
    "tidyselect": "all_of any_of contains ends_with everything last_col matches num_range one_of "
    "starts_with",
}
IMPORTS = ("base", "purrr", "rlang", "tidyselect", "vctrs")
OFFERS = (
    "longer",
    "pieces",
    "tables",
    "wider",
)

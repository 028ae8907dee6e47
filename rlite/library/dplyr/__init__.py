"""The dplyr package: verbs that filter, arrange, change, summarise and join data frames."""

REEXPORTS = {
    "magrittr": "%>%",
    "rlang": ".data as_label enexpr enexprs enquo enquos ensym ensyms expr quo quo_name quos sym syms",
    "tibble": "add_row as_data_frame as_tibble data_frame glimpse lst tibble tribble type_sum",
    "tidyselect": "all_of any_of contains ends_with everything last_col matches num_range "
    "one_of starts_with where",
    "vctrs": "",
}
VERSION = "1.2.1"
IMPORTS = ("base", "rlang", "tidyselect", "vctrs")
OFFERS = (
    "across",
    "at_once",
    "checks",
    "columns",
    "results",
    "rows",
    "scope",
    "summarising",
)

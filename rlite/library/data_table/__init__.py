"""Tables that are filtered, grouped, joined and changed in place with `x[i, j, by]`."""

VERSION = "1.18.6"
IMPORTS = ("dplyr", "rlang", "vctrs")

"""Messages, warnings and errors with inline markup and plurals, as plain text."""

VERSION = "3.6.6"
IMPORTS = ("glue", "rlang")
OFFERS = (
    "layout",
    "markup",
    "progress",
)

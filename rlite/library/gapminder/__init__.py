"""Life expectancy, population and income by country."""

VERSION = "1.0.1"
REEXPORTS = {"tibble": ""}

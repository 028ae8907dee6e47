"""Classification and regression trees, and what the other tree packages share with them."""

IMPORTS = ("base", "stats")
OFFERS = (
    "outline",
    "predictors",
)

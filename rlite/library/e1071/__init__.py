"""Support vector machines, tuning by cross-validation, and moments."""

IMPORTS = ("base", "stats")
OFFERS = (
    "machine_reports",
    "one_against_one",
    "predictors",
    "support_vectors",
)

"""Linear and generalised linear mixed models."""

DEPENDS = ("Matrix",)
IMPORTS = ("stats",)
OFFERS = ("components",)

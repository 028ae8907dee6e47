"""Generalised additive models, fitted by backfitting."""

DEPENDS = ("splines",)
IMPORTS = ("stats",)

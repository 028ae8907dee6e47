"""Censored survival times: risk sets, the Cox model, concordance and parametric fits."""

"""Forecasting time series: ARIMA, exponential smoothing, benchmarks and their accuracy."""

VERSION = "9.0.2"
REEXPORTS = {"ggplot2": "autoplot autolayer", "magrittr": "%>%"}
IMPORTS = ("stats", "tseries")

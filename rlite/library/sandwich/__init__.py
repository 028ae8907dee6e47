"""The sandwich package: covariance estimates that hold when errors are not alike."""

IMPORTS = ("stats",)

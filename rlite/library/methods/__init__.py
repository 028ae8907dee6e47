"""The little of the methods package that S3 code uses."""

IMPORTS = ("base",)

"""The matrixStats package: summaries of each row or column of a matrix."""

VERSION = "1.5.0"

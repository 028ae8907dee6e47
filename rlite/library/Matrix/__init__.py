"""Sparse and dense matrices of the Matrix package's classes."""

VERSION = "1.7.5"
REEXPORTS = {
    "base": "t solve chol determinant isSymmetric summary mean print as.matrix",
    "utils": "head tail",
}
IMPORTS = ("base", "methods")
OFFERS = ("storage",)

"""Rcpp, as far as packages need it in order to install. rlite compiles no C++."""

VERSION = "1.1.0"

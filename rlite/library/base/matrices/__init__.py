"""Matrices and arrays, and linear algebra."""

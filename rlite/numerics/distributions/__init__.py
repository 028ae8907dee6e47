"""Densities, distribution functions and quantiles, as kernels of one point each."""

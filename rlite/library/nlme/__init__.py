"""Linear models with random effects, unequal variances or correlated errors."""

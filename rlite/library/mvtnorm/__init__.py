"""The multivariate normal and t distributions."""

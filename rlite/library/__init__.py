"""R's packages: one folder each, and one module for each topic."""

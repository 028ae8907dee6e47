"""Models, tests, distributions and random numbers."""

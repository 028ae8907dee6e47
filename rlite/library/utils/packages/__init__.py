"""Installing packages, and asking about those that are installed."""

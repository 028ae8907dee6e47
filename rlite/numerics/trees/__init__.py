"""Decision trees: one split search, and the single trees, forests and boosting that use it."""

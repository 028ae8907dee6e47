"""The model engine: formula, terms, model frame, design, solver, R list."""

"""Mathematics, summaries and random numbers."""

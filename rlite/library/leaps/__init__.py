"""Best-subset and stepwise search for linear regression."""

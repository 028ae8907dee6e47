"""Classification by nearest neighbours."""

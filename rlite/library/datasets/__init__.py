"""The data sets that come with R."""

"""Splitting data for training and testing."""

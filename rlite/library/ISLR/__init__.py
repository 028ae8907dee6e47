"""The ISLR package."""

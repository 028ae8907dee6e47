"""The carData package."""

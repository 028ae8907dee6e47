"""The mosaicData package."""

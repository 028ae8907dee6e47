"""The jsonlite package: JSON to and from R values."""

VERSION = "2.0.0"

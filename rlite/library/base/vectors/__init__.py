"""Making, indexing, comparing and ordering vectors."""

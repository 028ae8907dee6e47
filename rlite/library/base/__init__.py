"""The language itself, vectors, text, dates, data frames and files."""

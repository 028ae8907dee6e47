"""Reports as web pages, Word files, PDFs and Markdown."""

IMPORTS = ("base", "knitr")

"""The ways in: command line, console, Python, notebooks and reports."""

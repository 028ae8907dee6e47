"""Options, the search path, and the process that R runs in."""

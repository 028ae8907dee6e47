"""Files, folders and connections."""

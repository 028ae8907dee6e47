"""Arrays in, arrays out. Nothing here knows an R value."""

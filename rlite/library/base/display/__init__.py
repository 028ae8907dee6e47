"""Values as text: printing, formatting and summaries."""

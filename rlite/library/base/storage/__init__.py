"""R's own file format: `saveRDS`, `save`, `serialize` and their inverses."""

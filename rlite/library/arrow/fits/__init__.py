"""`lm` and `glm` on data that stay in partitions. Each pass over them is a graph of Dask tasks."""

"""Partitions, trees, dissimilarities and the gap statistic."""

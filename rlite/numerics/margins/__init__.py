"""Support vector machines: the dual problem, machines for pairs of classes, and probabilities."""

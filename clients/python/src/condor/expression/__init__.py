"""The evaluator of a graph's expressions."""

"""The interpreter. It is deterministic, and does nothing to the world except through its host."""

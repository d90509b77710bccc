"""Random Heddle programs that are valid and fault-free by construction."""

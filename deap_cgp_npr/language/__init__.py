"""Primitives, each defined once as a branch-free NumPy function, and the sets made of them."""

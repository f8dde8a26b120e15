"""Cartesian GP: the grid, the individual and its variation."""

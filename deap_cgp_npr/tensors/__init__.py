"""Expressions over grids: their values, their pictures, and the problems that judge them."""

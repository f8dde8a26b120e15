"""A manner is how each stroke departs from the plain painting. Each file here declares some of its outputs.

Genomes hold them in the order of the files' names, and then of the declarations.
"""

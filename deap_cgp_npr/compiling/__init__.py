"""Turning NumPy-style functions into Numba code for the CPU and for CUDA."""

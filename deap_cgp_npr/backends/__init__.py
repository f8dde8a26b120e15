"""The interpreter, generated from a primitive set, and running it on the CPU or on CUDA."""

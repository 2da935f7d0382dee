"""The compiled kernels. They take buffers, run without the GIL and return a fault or None."""

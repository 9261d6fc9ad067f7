"""The parts that import numba, and so are loaded only on demand."""

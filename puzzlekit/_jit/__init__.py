"""What kernels share: the caching compiler, a clock that ignores it, bitsets and the random generator."""

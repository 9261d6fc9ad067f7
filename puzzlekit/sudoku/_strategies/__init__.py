"""The built-in strategies, one to a file. Each is a generator that calls its kernels slice by slice."""

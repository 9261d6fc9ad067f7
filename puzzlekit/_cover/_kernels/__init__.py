"""The kernels of clause learning."""

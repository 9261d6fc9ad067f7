"""The functions that `metrics` makes public."""

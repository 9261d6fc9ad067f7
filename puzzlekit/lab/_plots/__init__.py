"""The functions that `plots` makes public, and how they look."""

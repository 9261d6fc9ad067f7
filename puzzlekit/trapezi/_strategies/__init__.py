"""The built-in strategies. A step is a node: one choice or move."""

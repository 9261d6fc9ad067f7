"""Filling many Sudoku boards with one strategy, and keeping what is found."""

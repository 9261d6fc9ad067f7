"""Exact cover, which both puzzles are: choose options so that every need is met exactly once."""

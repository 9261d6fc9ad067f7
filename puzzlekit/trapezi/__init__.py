"""Trapezi puzzles of size 1 to 100: read, generate, solve, explain, check and draw them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

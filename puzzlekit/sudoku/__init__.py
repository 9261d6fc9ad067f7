"""Sudoku boards of order 1 to 40: read, check, score, generate, draw and fill them."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

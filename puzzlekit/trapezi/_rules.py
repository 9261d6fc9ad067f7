"""The rules that a tiling obeys. They share nothing with the search but the geometry."""

import numpy as np
from numpy.typing import NDArray

from puzzlekit._errors import RuleError
from puzzlekit.trapezi._geometry import Hexagon, Mask, Table

COLOURS = 6


def require_tiling(grid: Hexagon, shaded: Mask, colours: NDArray[np.uint8]) -> None:
    """Raise `RuleError` unless the colours mark out pieces that cover exactly the shaded triangles."""
    misplaced = (colours > 0) != shaded
    if misplaced.any():
        first = int(misplaced.argmax())
        fault = "is shaded, but no piece covers it" if shaded[first] else "is not shaded, but a piece covers it"
        raise RuleError(f"{grid.place(first)} {fault}")
    sides = grid.neighbours.T.astype(np.intp, order="C")  # side × triangle, along which numpy is quickest
    alike = (sides >= 0) & (colours[sides] == colours)
    degree = alike.sum(axis=0)
    # In a piece, each end touches only the middle, and the middle only the two ends.
    misshapen = shaded & ((degree == 0) | (alike & (degree[sides] + degree != 3)).any(axis=0))
    if misshapen.any():
        patch = _patch(np.where(alike.T, grid.neighbours, -1), int(misshapen.argmax()))
        rule = "a piece has 3" + (", and pieces of one colour may not share a side" if len(patch) > 3 else "")
        count = "1 triangle" if len(patch) == 1 else f"{len(patch)} triangles"
        raise RuleError(
            f"{grid.place(min(patch))} starts a patch of {count} in colour {colours[min(patch)]}, but {rule}"
        )


def _patch(links: Table, start: int) -> set[int]:
    patch, unvisited = {start}, [start]
    while unvisited:
        found = set(links[unvisited.pop()].tolist()) - patch - {-1}
        patch |= found
        unvisited += found
    return patch

"""Pictures of puzzles and tilings."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from puzzlekit._errors import InputError
from puzzlekit.trapezi._geometry import hexagon
from puzzlekit.trapezi._puzzle import Puzzle, Tiling

_HOLE, _SHADE, _GRID, _OUTLINE = "white", "#9fb0c0", "#00000030", "#202020"
_PIECES = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#cc79a7")  # Okabe and Ito's, for the colour-blind
_DPI = 100


def draw(subject: Puzzle | Tiling, ax: Axes | None = None) -> Axes:
    """Draw a puzzle or a tiling as a hexagon of triangles, on `ax` or on a new figure."""
    if not isinstance(subject, Puzzle | Tiling):
        raise InputError(f"only a Puzzle or a Tiling can be drawn, not {type(subject).__name__}")
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=_inches(subject)).add_axes((0, 0, 1, 1))
    marks, fills = (subject.colours, _PIECES) if isinstance(subject, Tiling) else (subject.shaded, (_SHADE,))
    grid = hexagon(_size(subject))
    corners = grid.positions()
    sides = np.stack([corners, np.roll(corners, -1, axis=1)], axis=2)
    once = grid.neighbours < np.arange(len(marks))[:, None]
    outline = marks[:, None] != np.where(grid.neighbours < 0, 0, marks[grid.neighbours])
    width = min(1.6, ax.bbox.width / ax.figure.dpi * 3 / grid.size)  # in points: a twelfth of a side, if that is thin
    faces = to_rgba_array([_HOLE, *fills])[marks.astype(int)]
    ax.add_collection(PolyCollection(list(corners), facecolors=faces, linewidths=0, antialiaseds=False))
    ax.add_collection(LineCollection(list(sides[once & ~outline]), colors=_GRID, linewidths=width / 3))
    ax.add_collection(LineCollection(list(sides[once & outline]), colors=_OUTLINE, linewidths=width, capstyle="round"))
    ax.set(xlim=(-1.03 * grid.size, 1.03 * grid.size), ylim=(-0.9 * grid.size, 0.9 * grid.size), aspect="equal")
    ax.set_axis_off()
    return ax


def picture(subject: Puzzle | Tiling, kind: str = "png") -> bytes:
    """The content of a picture file. pyplot never hears of the figure, so a notebook shows it only once."""
    figure, file = Figure(figsize=_inches(subject), dpi=_DPI), io.BytesIO()
    draw(subject, figure.add_axes((0, 0, 1, 1)))
    figure.savefig(file, format=kind, dpi=_DPI)
    return file.getvalue()


def _size(subject: Puzzle | Tiling) -> int:
    return subject.puzzle.size if isinstance(subject, Tiling) else subject.size


def _inches(subject: Puzzle | Tiling) -> tuple[float, float]:
    size = _size(subject)
    width = max(min(1.2 + 0.5 * size, 6), 0.16 * size)
    return width, 0.875 * width

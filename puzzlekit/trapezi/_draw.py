"""Drawing puzzles, tilings and reasons."""

from matplotlib.axes import Axes

from puzzlekit._errors import InputError
from puzzlekit._io.pictures import new_axes
from puzzlekit.trapezi._picture import inches, paint
from puzzlekit.trapezi._puzzle import Puzzle, Tiling
from puzzlekit.trapezi._run import Reason


def draw(subject: Puzzle | Tiling | Reason, ax: Axes | None = None) -> Axes:
    """Draw a puzzle, a tiling, or a reason from `explain`, on `ax` or on a new figure, and return the axes.

    Examples
    --------
    >>> ax = pk.trapezi.draw(pk.trapezi.solve(pk.trapezi.generate(3)))
    """
    if not isinstance(subject, Puzzle | Tiling | Reason):
        raise InputError(f"only a Puzzle, a Tiling or a reason can be drawn, not {type(subject).__name__}")
    puzzle = subject if isinstance(subject, Puzzle) else subject.puzzle
    ax = ax or new_axes(inches(puzzle.size, isinstance(subject, Reason)))
    if isinstance(subject, Reason):
        paint(ax, puzzle.size, puzzle.shaded, subject.places, f"No tiling: {subject}")
    else:
        paint(ax, puzzle.size, subject.colours if isinstance(subject, Tiling) else puzzle.shaded)
    return ax

"""Pictures as bytes and as files."""

from __future__ import annotations

import io
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from puzzlekit._errors import InputError
from puzzlekit._io.files import require_writable, write_output
from puzzlekit._io.text import as_path

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def new_axes(inches: tuple[float, float]) -> Axes:
    """The axes of a new figure of pyplot's."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=inches, layout="constrained").add_subplot()


def make_room_for_words(ax: Axes) -> None:
    """Give a figure that has no layout engine the constrained one, or titles and legends may lie outside it."""
    if ax.figure.figure.get_layout_engine() is None and ax.get_subplotspec():
        ax.figure.figure.set_layout_engine("constrained")


def rendered(paint: Callable[[Axes], object], inches: tuple[float, float], kind: str = "png") -> bytes:
    """The content of a picture file. pyplot never hears of the figure, so a notebook does not show it twice."""
    from matplotlib.figure import Figure

    figure, file = Figure(figsize=inches, layout="constrained"), io.BytesIO()
    paint(figure.add_subplot())
    metadata = {"Software": None} if kind == "png" else None
    figure.savefig(file, format=kind, dpi=100, bbox_inches="tight", facecolor="white", metadata=metadata)
    return file.getvalue()


def picture_kind(path: str | Path, kinds: tuple[str, ...] = ("png", "svg", "pdf")) -> str:
    """The format that the name of a picture file asks for. A file that cannot be written is refused."""
    kind = as_path(path).suffix[1:].lower()
    if kind not in kinds:
        raise InputError(f"{path}: a picture's name must end in {' or '.join(f'.{kind}' for kind in kinds)}")
    require_writable(path)
    return kind


def save_picture(path: str | Path, paint: Callable[[Axes], object], inches: tuple[float, float]) -> None:
    write_output(path, rendered(paint, inches, picture_kind(path)))

"""Watching a run: its board filling, beside its curve."""

from __future__ import annotations

import base64
import io
import time
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.driver import Driver, Point, Run, run_with_progress
from puzzlekit._core.problem import Instance, problem_of
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._errors import Interrupted
from puzzlekit._io.files import write_output
from puzzlekit._io.names import to_plot
from puzzlekit._io.pictures import picture_kind
from puzzlekit._io.progress import is_watched, notebook
from puzzlekit._io.text import as_path
from puzzlekit.lab._inputs import only_instance
from puzzlekit.lab.plots._chart import Chart, styles

_LIVE_SECONDS = 1.0  # between two drawings of a run in progress


class Replay:
    """A run that was watched. It plays in a notebook, and `save` writes it as a GIF.

    Attributes
    ----------
    answer
        The best board, or the tiling. None if there is none.
    """

    def __init__(self, gif: bytes, run: Run) -> None:
        self._gif, self._run, self.answer = gif, run, run.answer

    def save(self, path: str | Path) -> Path:
        """Write the GIF."""
        picture_kind(path, ("gif",))
        write_output(path, self._gif)
        return as_path(path)

    def __repr__(self) -> str:
        run, answer = self._run, "" if self.answer is None else ", with its best as .answer"
        return f"<Replay of {run.strategy} on {run.instance.name}: {run.outcome}{answer}>"

    def _repr_html_(self) -> str:
        return f'<img alt="A run, played back" src="data:image/gif;base64,{base64.b64encode(self._gif).decode()}">'


def watch(
    board: Instance | np.ndarray | str | Path,
    strategy: StrategyLike = "auto",
    *,
    seconds: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    frames: int = 24,
) -> Replay:
    """Run a strategy on a Sudoku board or a Trapezi puzzle. A notebook shows it as it goes, and then plays it back.

    Drawing is off the clock, but a watched run takes smaller slices at first, so it is no measurement.

    Parameters
    ----------
    seconds, steps
        The budget; 10 seconds by default.
    frames
        How many to keep, at most: from 2 to 500.

    Examples
    --------
    >>> pk.watch(pk.sudoku.generate(3), "restarts", frames=3).save("run.gif").name
    'run.gif'
    """
    instance = only_instance(board)
    driver = Driver(problem_of(instance), instance, strategy, Budget(seconds, steps), seed)
    film = _Film(driver, whole_number("frames", frames, 2, 500))
    with reliable_interrupts():  # so that a second Ctrl-C cannot cut into the drawing of the replay
        try:
            return film.replay(run_with_progress(driver, Run, after_slice=film.after_slice, progress=False))
        except Interrupted as stop:
            raise Interrupted(film.replay(stop.result)) from None
        finally:
            if film.screen:
                film.screen.update({}, raw=True)


class _Film:
    """A frame whenever there is news and the steps have grown by a ratio, which keeps the frames few."""

    def __init__(self, driver: Driver, most: int) -> None:
        self._driver, self._most = driver, most
        self._frames: list[tuple[Point, object]] = []  # with the best answer, or the work in progress
        self._due = time.monotonic() + _LIVE_SECONDS
        self.screen: Any = None  # IPython's handle on the picture in a cell's output
        self._shoot(0.0, driver.best.answer)
        driver.meter.largest_slice = 1

    def after_slice(self) -> None:
        driver, meter, last = self._driver, self._driver.meter, self._frames[-1][0]
        # Slices grow with the steps made, so that even a short run has frames; and in any case, so that it gets on.
        meter.largest_slice = max(1 + meter.steps // 16, 2 ** (meter.slices // 8))
        if (driver.snapshot or driver.gap < last.gap) and meter.steps > (1 + 3 / self._most) * (last.steps or 0):
            self._shoot(meter.seconds, driver.snapshot.look() if driver.snapshot else driver.best.answer)
        if time.monotonic() > self._due and notebook() and is_watched():
            from IPython.display import display

            self.screen = self.screen or display({}, raw=True, display_id=True)
            self.screen.update(self._drawn(len(self._frames) - 1, "running"))
            self._due = time.monotonic() + _LIVE_SECONDS

    def replay(self, run: Run) -> Replay:
        self._shoot(run.seconds, run.answer or run.proof or self._frames[-1][1])
        *earlier, last = np.unique(np.linspace(0, len(self._frames) - 1, self._most).round().astype(int))
        first, *later = [*(self._drawn(index, "running") for index in earlier), self._drawn(last, run.outcome)]
        file, milliseconds = io.BytesIO(), [150] * len(later) + [2000]
        first.save(file, "GIF", save_all=True, append_images=later, duration=milliseconds, loop=0)
        return Replay(file.getvalue(), run)

    def _shoot(self, seconds: float, state: object) -> None:
        gap = self._driver.problem.left_in(self._driver.instance, state)
        self._frames.append((Point(seconds, gap, self._driver.meter.steps), state))

    def _drawn(self, index: int, note: str) -> Image.Image:
        """A frame beside the curve up to it, on axes that hold the whole curve."""
        problem, instance, label = self._driver.problem, self._driver.instance, self._driver.solver.label
        figure, (now, state) = Figure(figsize=(8.4, 4.2), dpi=80), self._frames[index]
        problem.paint(figure.add_axes((0.06, 0.22, 0.38, 0.68)), instance, state)
        chart = Chart(figure.add_axes((0.58, 0.14, 0.39, 0.74)))
        steps, gaps = np.transpose([(point.steps or 1, point.gap) for point, _ in self._frames])
        style = styles([label], problem.name)[label]
        chart.ax.step(steps[: index + 1], gaps[: index + 1], where="post", markevery=[-1], **style)
        chart.ax.update_datalim(np.transpose([steps, gaps]))
        chart.measure_axis("y", "empty", gaps)
        chart.ax.set(xscale="log", xlim=(1, 1.3 * max(10, *steps)), xlabel="steps", ylabel=problem.gap_name)
        figure.suptitle(f"{to_plot(label)} on {to_plot(instance.name)}: {note}, {now.seconds:.3f} s", fontsize=11)
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        return Image.frombytes("RGBA", size, pixels).convert("RGB")

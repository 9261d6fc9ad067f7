"""Watching a run: its board filling, beside its curve."""

import base64
import io
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.driver import Driver, RunLog, attended
from puzzlekit._core.problem import problem_of
from puzzlekit._core.strategy import StrategyLike
from puzzlekit._io.files import as_path, write_output
from puzzlekit._io.names import shortened
from puzzlekit._io.pictures import picture_kind
from puzzlekit._io.progress import is_watched, notebook
from puzzlekit.lab._inputs.sources import only_instance
from puzzlekit.lab._plots import chart

_GROWTH = 16  # a slice is at most one step in so many of those made so far, so that even a short run has frames
_LIVE_SECONDS = 1.0  # between two drawings of a run in progress
_FRAME_MILLISECONDS, _END_MILLISECONDS = 150, 2000


class _Frame(NamedTuple):
    seconds: float
    steps: int
    state: Any  # the best answer, or the work in progress
    gap: int


class Replay:
    """A run that was watched. It plays in a notebook, and `save` writes it as a GIF."""

    def __init__(self, images: list[Image.Image], summary: str) -> None:
        file, durations = io.BytesIO(), [_FRAME_MILLISECONDS] * (len(images) - 1) + [_END_MILLISECONDS]
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
        self._gif, self._summary = file.getvalue(), summary

    def save(self, path: str | Path) -> Path:
        """Write the GIF."""
        picture_kind(path, ("gif",))
        write_output(path, self._gif)
        return as_path(path)

    def __repr__(self) -> str:
        return f"<Replay of {self._summary}>"

    def _repr_html_(self) -> str:
        return f'<img alt="A run, played back" src="data:image/gif;base64,{base64.b64encode(self._gif).decode()}">'


def watch(
    board: Any,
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
        How many to keep, at most.

    Examples
    --------
    >>> pk.watch(pk.sudoku.generate(3), "restarts", frames=3).save("run.gif").name
    'run.gif'
    """
    instance, most = only_instance(board), whole_number("frames", frames, 2, 500)
    driver = Driver(problem_of(instance), instance, strategy, Budget(seconds, steps), seed)
    film, screen = _Film(driver, most), _Screen()

    def after_slice() -> None:
        driver.meter.largest_slice = max(1 + driver.meter.steps // _GROWTH, 2 ** (driver.meter.slices // 8))
        film.shoot()
        screen.refresh(lambda: film.drawn(film.frames, len(film.frames) - 1, "running"))

    def replay(log: RunLog) -> Replay:
        film.shoot(last=log)
        ending = log.outcome if log.outcome != "undecided" or not driver.problem.graded else "ended"
        kept = [film.frames[round(n * (len(film.frames) - 1) / (most - 1))] for n in range(most)]
        kept = list({id(frame): frame for frame in kept}.values())
        images = [film.drawn(kept, n, ending if frame is kept[-1] else "running") for n, frame in enumerate(kept)]
        return Replay(images, f"{log.strategy} on {instance.name}: {log.outcome} after {log.end.steps:,} steps")

    driver.meter.largest_slice = 1
    film.shoot()
    try:
        return attended(driver, replay, after_slice=after_slice, progress=False)
    finally:
        screen.clear()


class _Film:
    """Frames of a run, in bounded memory: one whenever the steps or the time have grown by a ratio that widens."""

    def __init__(self, driver: Driver, most: int) -> None:
        self.driver, self.frames, self._most, self._ratio = driver, list[_Frame](), 2 * most, 1.0

    def shoot(self, last: RunLog | None = None) -> None:
        driver, meter, problem = self.driver, self.driver.meter, self.driver.problem
        seconds, steps = (
            (last.end.seconds, last.end.steps) if last else (meter.seconds if self.frames else 0, meter.steps)
        )
        is_news = not self.frames or driver.glimpse or driver.gap < self.frames[-1].gap
        if not last and not (is_news and (not self.frames or steps > self._ratio * self.frames[-1].steps)):
            return
        state = (
            driver.glimpse.look() if driver.glimpse and not (last and last.answer is not None) else driver.best.answer
        )
        if last and last.proof and last.answer is None:
            state = last.proof
        self.frames.append(_Frame(seconds, steps, state, problem.left_in(driver.instance, state)))
        if len(self.frames) > self._most and not last:
            del self.frames[1:-1:2]
            self._ratio = max(self._ratio, (steps / max(1, self.frames[1].steps)) ** (1 / len(self.frames)))

    def drawn(self, frames: list[_Frame], index: int, note: str) -> Image.Image:
        """The frame at `index`, with the curve so far on axes that hold all of it."""
        figure, now, problem = Figure(figsize=(8.4, 4.2), dpi=80), frames[index], self.driver.problem
        picture, curve = (
            figure.add_axes((0.06, 0.22, 0.38, 0.68)),
            chart.axes(figure.add_axes((0.58, 0.14, 0.39, 0.74))),
        )
        problem.paint(picture, self.driver.instance, now.state)
        style: chart.Style = chart.styles([self.driver.solver.label], problem.name)[self.driver.solver.label] | {
            "markevery": [-1]
        }
        curve.step(
            *zip(*[(max(frame.steps, 1), frame.gap) for frame in frames[: index + 1]], strict=True),
            where="post",
            **style,
        )
        chart.empty_axis(curve, "y", [frame.gap for frame in frames])
        curve.set(xscale="log", xlim=(1, 1.3 * max(10, frames[-1].steps)), xlabel="steps", ylabel=problem.gap_name)
        title = f"{shortened(self.driver.solver.label)} on {shortened(self.driver.instance.name)}"
        figure.suptitle(f"{title}: {note}, {now.seconds:.3f} s", fontsize=11, parse_math=False)
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
        return Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")


class _Screen:
    """One picture in a notebook cell's output, which is redrawn now and then."""

    def __init__(self) -> None:
        self._handle: Any = None
        self._due = time.monotonic() + _LIVE_SECONDS

    def refresh(self, draw: Callable[[], Image.Image]) -> None:
        if time.monotonic() > self._due and notebook() and is_watched():
            from IPython.display import display

            self._handle = self._handle or display({}, raw=True, display_id=True)
            self._handle.update(draw())
            self._due = time.monotonic() + _LIVE_SECONDS

    def clear(self) -> None:
        if self._handle:
            self._handle.update({}, raw=True)

"""A picture of each of `puzzlekit.lab.metrics`. Each plot draws on `ax`, or on a new figure, and returns the axes."""

import math
from collections.abc import Iterable

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from puzzlekit._errors import InputError
from puzzlekit.lab import _chart, _selection, metrics
from puzzlekit.lab._experiments.experiment import Experiment, count
from puzzlekit.lab._store import Store
from puzzlekit.lab._testcases import default_suite
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._rules import format_score
from puzzlekit.sudoku._strategy import StrategyLike

__all__ = [
    "empty_over_time",
    "paired",
    "panels",
    "score_at",
    "score_over_time",
    "scoreboard",
    "stored_scores",
    "time_to_target",
]

_TITLES = {"score": "Score", "empty": "Empty cells"}
_MAX_BOARDS = 60  # that a plot has room for, one by one
_PANELS_ACROSS = 5


def score_over_time(experiment: Experiment, board: str | Board | None = None, *, ax: Axes | None = None) -> Axes:
    """The median score against time, in a band from the worst seed to the best: on `board`, or in total."""
    return _over_time(experiment, board, "score", ax)


def empty_over_time(experiment: Experiment, board: str | Board | None = None, *, ax: Axes | None = None) -> Axes:
    """Like `score_over_time`, for the number of empty cells."""
    return _over_time(experiment, board, "empty", ax)


def panels(experiment: Experiment, *, of: str = "empty", axes: Iterable[Axes] | None = None) -> list[Axes]:
    """A panel for each board, with its "empty" cells or its "score" against time. `axes` has one for each."""
    runs, of = _selection.all_runs(experiment), _selection.measure(of)
    boards = _few(runs["board"].unique())
    places = _new_panels(len(boards)) if axes is None else list(np.ravel(np.array(list(axes), dtype=object)))
    if len(places) < len(boards):
        raise InputError(f"there are {count(len(boards), 'board')}, but axes for only {len(places)}")
    lines: dict[str, Artist] = {}
    for board, ax in zip(boards, places, strict=False):
        lines |= _draw_curves(_chart.axes(ax), experiment, board, of)
        order = runs.loc[runs["board"] == board, "order"].iloc[0]
        ax.set_title(f"{_chart.text(board, 16)} (order {order})", fontsize="medium")
        ax.set_ylabel("")
    figure = places[0].figure
    figure.supylabel("empty cells" if of == "empty" else "score out of 10 (stretched near the top)", fontsize="medium")
    figure.suptitle(f"{_TITLES[of]} against time{_suite_note(runs)}: {_spread_note(runs)}")
    _chart.legend_below(figure, {_chart.text(strategy): line for strategy, line in lines.items()})
    return places[: len(boards)]


def scoreboard(experiment: Experiment, *, of: str = "score", ax: Axes | None = None) -> Axes:
    """Each strategy's median final "score" or "empty" cells on each board, with its total in the legend."""
    table, runs = metrics.scoreboard(experiment, of=of), experiment.runs
    ax = _draw_scoreboard(ax, table, runs["board"].nunique(), of, _styles(experiment))
    ax.set_title(f"{_TITLES[of]} at the end{_suite_note(runs)}: median of {count(runs['seed'].nunique(), 'seed')}")
    return ax


def stored_scores(store: Store, suite: str | None = None, strategy: str = "search", *, ax: Axes | None = None) -> Axes:
    """The score of each board's best output in `store`, beside that of `strategy`'s own best."""
    suite = suite or default_suite()
    table = metrics.stored_scores(store, suite, strategy)
    if len(table) == 1:
        raise InputError(f"{store.folder} holds no outputs for {suite}: `puzzlekit solve` makes some")
    styles = _chart.styles([strategy]) | {"best": {"color": "#777777", "marker": "s"}}
    ax = _draw_scoreboard(ax, table, len(table) - 1, "score", styles)
    ax.set_title(f"The best stored outputs ({suite})")
    return ax


def score_at(
    experiment: Experiment, seconds: float, board: str | Board | None = None, *, ax: Axes | None = None
) -> Axes:
    """Each strategy's median score `seconds` into each run, on a line from the worst seed to the best."""
    table = metrics.score_at(experiment, seconds, board).sort_values("median", kind="stable")
    runs, styles = _selection.runs_on(experiment, board), _styles(experiment)
    ax, out_of = _chart.axes(ax, 1.6 + 0.3 * len(table)), 10 * runs["board"].nunique()
    for row, (strategy, median, low, high) in enumerate(table.itertuples()):
        ax.hlines(row, low, high, styles[strategy]["color"])
        ax.plot(median, row, **styles[strategy], markersize=8)
        _chart.note_beside(ax, row, format_score(median, 3, out_of=out_of))
    _chart.rows_axis(ax, table.index)
    _chart.score_axis(ax, "x", table, out_of)
    ax.set_title(f"Score after {seconds:g} s {_where(runs)}\n{_spread_note(runs)}")
    return ax


def time_to_target(
    experiment: Experiment, score: float = 10, board: str | Board | None = None, *, ax: Axes | None = None
) -> Axes:
    """The share of each strategy's runs that have got `score` by each time. One that never did keeps its curve low."""
    table, styles, ax = metrics.time_to_target(experiment, score, board), _styles(experiment), _chart.axes(ax)
    moments = metrics._moments(experiment)
    lines = {}
    for place, (strategy, runs) in enumerate(table.groupby("strategy", sort=False)):
        share = np.sort(runs["seconds"]).searchsorted(moments, "right") / len(runs)
        label = f"{_chart.text(strategy)} ({runs['reached'].sum()} of {len(runs)})"
        lines[label] = _chart.curve(ax, moments, share, styles[strategy], place / len(styles))
    _chart.time_axis(ax, moments[0], moments[-1])
    ax.set(ylim=(-0.03, 1.03), ylabel="runs that have got there")
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set_title(f"Time for a run to score {score:.10g}, {_where(_selection.runs_on(experiment, board))}")
    _chart.legend(ax, lines)
    return ax


def paired(
    experiment: Experiment,
    first: StrategyLike,
    second: StrategyLike,
    *,
    confidence: float = 0.95,
    ax: Axes | None = None,
) -> Axes:
    """The ratio of the empty cells that two strategies leave, with its interval, in the colour of the better one."""
    table = metrics.paired(experiment, first, second, confidence=confidence)
    styles, ax = _styles(experiment), _chart.axes(ax, 1.8 + 0.3 * len(_few(table.index)))
    reach = _chart.ratio_axis(ax, table["ratio"], table[["low", "high"]])
    for row, line in enumerate(table.iloc[::-1].itertuples()):
        colour = styles.get(line.better, {"color": "0.6"})["color"]
        ax.hlines(row, max(line.low, 1 / reach), min(line.high, reach), colour)
        ax.plot(line.ratio, row, "o", color=colour)
        _chart.note_beside(ax, row, _chart.text(line.better))
    _chart.rows_axis(ax, table.index[::-1])
    ours, theirs = (_chart.text(_selection.label_of(experiment.runs, strategy)) for strategy in (first, second))
    ax.set_xlabel(f"ratio of empty cells + 1, with its {100 * confidence:g}% interval\nleft of 1, {ours} leaves fewer")
    ax.set_title(f"{ours} against {theirs}{_suite_note(experiment.runs)}")
    return ax


def _over_time(experiment: Experiment, board: str | Board | None, of: str, ax: Axes | None) -> Axes:
    runs, ax = _selection.runs_on(experiment, board), _chart.axes(ax)
    lines = _draw_curves(ax, experiment, board, of)
    ax.set_title(f"{_TITLES[of]} against time {_where(runs)}\n{_spread_note(runs)}")
    if runs["board"].nunique() > 1:
        ax.set_xlabel("seconds for each board")
    _chart.legend(ax, {_chart.text(strategy): line for strategy, line in lines.items()})
    return ax


def _draw_curves(ax: Axes, experiment: Experiment, board: str | Board | None, of: str) -> dict[str, Artist]:
    table = (metrics.score_over_time if of == "score" else metrics.empty_over_time)(experiment, board)
    styles, lines = _styles(experiment), {}
    for place, (strategy, curve) in enumerate(table.groupby("strategy", sort=False)):
        band = {"color": styles[strategy]["color"], "alpha": 0.14, "linewidth": 0, "step": "post"}
        ax.fill_between(curve["seconds"], curve["low"], curve["high"], **band)
        lines[strategy] = _chart.curve(ax, curve["seconds"], curve["median"], styles[strategy], place / len(styles))
    _chart.time_axis(ax, table["seconds"].min(), table["seconds"].max())
    if of == "score":
        out_of = 10 * _selection.runs_on(experiment, board)["board"].nunique()
        scores = table[["low", "median", "high"]]
        _chart.score_axis(ax, "y", scores, out_of, finals=scores.groupby(table["strategy"]).last())
    else:
        _chart.empty_axis(ax, "y", table["high"])
    return lines


def _draw_scoreboard(
    ax: Axes | None, table: pd.DataFrame, boards: int, of: str, styles: dict[str, _chart.Style]
) -> Axes:
    """A column of markers for each board. A row of `table` past its `boards` is the total."""
    rows, totals = table.iloc[:boards], table.iloc[boards:]
    names, ax = _few(rows.index), _chart.axes(ax, width=min(13, max(8, 4 + rows.size / 14)))
    markers: dict[str, Artist] = {}
    for place, strategy in enumerate(table):
        label = _chart.text(strategy)
        for total in totals[strategy].dropna():
            label += f" ({format_score(total, 3, out_of=10 * boards)})" if of == "score" else f" ({total:,.10g})"
        offset = 0.8 * ((place + 0.5) / table.shape[1] - 0.5)
        style: _chart.Style = styles[strategy] | {"linestyle": ""}
        markers[label] = ax.plot(np.arange(boards) + offset, rows[strategy], **style)[0]
    _chart.columns_axis(ax, names)
    if of == "score":
        _chart.score_axis(ax, "y", rows, 10)
    else:
        _chart.empty_axis(ax, "y", rows)
    _chart.legend(ax, markers)
    return ax


def _new_panels(boards: int) -> list[Axes]:
    down = math.ceil(boards / _PANELS_ACROSS)
    across = math.ceil(boards / down)
    figure = plt.figure(figsize=(max(7, 2.6 * across), 1.2 + 2.4 * down), layout="constrained")
    return [figure.add_subplot(down, across, place + 1) for place in range(boards)]


def _few(boards: Iterable[str]) -> list[str]:
    names = list(boards)
    if len(names) > _MAX_BOARDS:
        raise InputError(f"this plot has room for {_MAX_BOARDS} boards, not {len(names):,}: plot a total instead")
    return names


def _styles(experiment: Experiment) -> dict[str, _chart.Style]:
    return _chart.styles(experiment.runs["strategy"])


def _where(runs: pd.DataFrame) -> str:
    boards = runs["board"].unique()
    return f"on {_chart.text(boards[0]) if len(boards) == 1 else count(len(boards), 'board')}{_suite_note(runs)}"


def _suite_note(runs: pd.DataFrame) -> str:
    suite, *others = runs["suite"].unique()
    return f" ({_chart.text(suite)})" if suite and not others else ""


def _spread_note(runs: pd.DataFrame) -> str:
    seeds = runs["seed"].nunique()
    return "one seed" if seeds == 1 else f"median and range of {seeds} seeds"

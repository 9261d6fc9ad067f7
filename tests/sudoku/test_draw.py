import dataclasses
import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter
from matplotlib.figure import Figure

import puzzlekit as pk
from puzzlekit.sudoku import Board

CLUES = Board(".2..3.....4....1", r"$\nonsense$ <b>")
ANSWER = Board("4230312413422402", CLUES.name, clues=CLUES)  # its last 2 clashes in its row and column
RESULT = dataclasses.replace(
    pk.sudoku.solve(CLUES, lambda *_: CLUES, steps=1), answer=ANSWER, strategy="auto", method="anneal", seconds=1
)


def drawn(board, **options):
    return pk.sudoku.draw(board, Figure().add_subplot(), **options)


def test_the_four_kinds_of_cell_are_told_apart():
    ax = drawn(ANSWER)
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == ["clue: 3", "filled: 8", "left empty: 2", "clashing: 3"]
    colours = ax.images[0].get_array()
    assert len({tuple(colours[cell]) for cell in [(0, 1), (0, 0), (0, 3), (3, 3)]}) == 4
    assert tuple(colours[3, 0]) == tuple(colours[2, 3]) == tuple(colours[3, 3])


def test_one_empty_cell_among_160000_can_be_seen():
    lines = np.arange(400)
    cells = ((lines % 20 * 20 + lines // 20)[:, None] + lines) % 400 + 1
    clues = Board(cells * (np.random.default_rng(0).random(cells.shape) < 0.5) * (cells != cells[150, 200]))
    cells[150, 200] = 0
    png = Board(cells, clues=clues)._repr_png_()
    pixels = plt.imread(io.BytesIO(png))[:400]  # above the legend
    assert ((pixels[..., 0] > 0.9) & (pixels[..., 2] < 0.4)).sum() > 40
    assert len(png) < 150_000


@pytest.mark.parametrize("shown", [CLUES, RESULT, Board([[0]])])
def test_a_notebook_shows_a_picture_and_keeps_no_figure(shown):
    before = plt.get_fignums()
    bundle, _ = DisplayFormatter().format(shown)
    assert set(bundle) == {"text/plain", "image/png"}
    assert plt.get_fignums() == before


def test_titles_stay_text():
    ax = drawn(RESULT)
    ax.figure.savefig(io.BytesIO())  # mathtext would refuse the name
    assert ax.get_title() == "$\\nonsense$ <b>: 8.33 points, not solved\nby auto (anneal) in 1.00 s"
    assert drawn(CLUES, title="Mine").get_title() == "Mine"


def test_without_axes_it_makes_a_figure():
    ax = pk.sudoku.draw(np.asarray(CLUES))
    assert ax.figure is plt.gcf()
    plt.close(ax.figure)


@pytest.mark.parametrize("subject", [RESULT, pk.sudoku.generate(6), pk.sudoku.explain("12.. ..3. .... 4...")])
def test_a_board_fits_one_column_of_a_paper(subject):
    figure = Figure(figsize=(3.3, 2.8))
    ax = pk.sudoku.draw(subject, figure.add_subplot())
    figure.savefig(io.BytesIO())
    corners = np.concatenate([one.get_window_extent().corners() for one in (ax.title, ax.get_legend())])
    assert (corners >= 0).all() and (corners <= figure.bbox.max).all()
    assert len(ax.get_legend().get_texts()) == len(ax.legend().get_texts()) > 1

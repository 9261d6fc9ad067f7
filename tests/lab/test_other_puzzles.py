"""The lab serves Trapezi as it does Sudoku, and a third puzzle too."""

import math
import sys
from pathlib import Path

import matplotlib
import pandas as pd
import pytest

import puzzlekit as pk
from puzzlekit._core.problem import PROBLEMS
from puzzlekit.lab import metrics, plots
from tests.judges.trapezi_judge import judge
from tests.lab.stores import CLUES, snapshot
from tests.lab.toy import Numbers

matplotlib.use("agg")

TILEABLE = pk.trapezi.generate(3)
HOPELESS = pk.trapezi.Puzzle(2, pk.trapezi.parse("2\n00000\n..00.00\n.000000\n0.00.").shaded, "hopeless")


def test_a_toy_puzzle_goes_through_compare_and_a_plot(monkeypatch):
    monkeypatch.setitem(PROBLEMS, "sorting", "tests.lab.toy:SORTING")
    numbers = Numbers([5, 3, 1, 4, 2])
    experiment = pk.compare([numbers], ["bubble", lambda *_: [1, 2, 3, 4, 6]], steps=99, seeds=1, jobs=1, name="toy")
    assert experiment.runs[["puzzle", "family", "outcome"]].to_numpy().tolist() == [
        ["sorting", "size 5", "solved"],
        ["sorting", "size 5", "failed"],
    ]
    line = plots.score_over_time(pk.lab.load("toy")).lines[0]
    assert (line.get_color(), line.get_ydata()[-1]) == ("#123456", 10)
    assert pk.lab.Store().best(numbers) == (1, 2, 3, 4, 5)


def pessimist(puzzle, rng, budget):
    return "nemoguce"


def shrugging(puzzle, rng, budget):
    yield None


def borrowing(puzzle, rng, budget):
    tiling = pk.trapezi.solve(puzzle)
    return str(tiling) if rng.integers(2) and tiling else tiling


@pytest.fixture
def race(in_process):
    return pk.compare(
        [TILEABLE, HOPELESS], ["auto", "plain", pessimist, shrugging, borrowing], seconds=60, seeds=2, name="t"
    )


def test_every_run_has_an_outcome_and_a_wrong_nemoguce_fails(race):
    assert race.runs.groupby("strategy", sort=False)["outcome"].agg(list).to_dict() == {
        "auto": ["solved", "impossible"] * 2,
        "plain": ["solved", "impossible"] * 2,
        "pessimist": ["failed", "impossible"] * 2,
        "shrugging": ["undecided"] * 4,
        "borrowing": ["solved", "undecided"] * 2,
    }
    assert "but the puzzle has one" in repr(race) and set(race.runs["puzzle"]) == {"trapezi"}
    pd.testing.assert_frame_equal(pk.lab.load("t").runs, race.runs)


def test_judged_answers_are_kept(race):
    store = pk.lab.Store()
    assert store.best(HOPELESS) == "nemoguce" and len(store.scoreboard("trapezi")) == 2
    (file,) = Path("results/trapezi").glob("placed*.txt")
    assert (
        judge(str(TILEABLE), file.read_text(), solvable=True) is None and str(store.best(TILEABLE)) == file.read_text()
    )
    file.write_text("nemoguce\n")
    before = snapshot()
    assert store.best(TILEABLE) is None and snapshot() == before


@pytest.mark.filterwarnings("error")
def test_decisions_are_measured_and_plotted_by_the_shared_functions(race):
    assert metrics.time_to_target(race).groupby("strategy", sort=False)["reached"].sum().tolist() == [4, 4, 2, 0, 2]
    assert metrics.scoreboard(race).loc["total", "shrugging"] == math.inf
    assert metrics.ranking(race).index[-1] == "shrugging" and "empty" not in metrics.summary(race)
    assert metrics.paired(race, "auto", "borrowing").loc["these boards", ["pairs", "second_undecided"]].tolist() == [
        2,
        2,
    ]
    for ax in (
        plots.time_to_target(race),
        plots.scoreboard(race),
        plots.ranking(race),
        plots.paired(race, "auto", "shrugging"),
    ):
        ax.figure.draw_without_rendering()
    for ask in (metrics.score_over_time, plots.empty_over_time, plots.panels, lambda one: metrics.score_at(one, 1)):
        with pytest.raises(pk.InputError, match="a Trapezi run has no score"):
            ask(race)
    matplotlib.pyplot.close("all")


def test_puzzles_are_never_mixed(race):
    with pytest.raises(pk.InputError, match="small is a sudoku puzzle and hopeless is a trapezi puzzle"):
        pk.compare([CLUES, HOPELESS])
    with pytest.raises(pk.InputError, match="no strategy 'anneal' for this puzzle: choose from auto, plain"):
        pk.compare(HOPELESS, "anneal")
    with pytest.raises(pk.InputError, match="cannot mix puzzles"):
        race.join(pk.compare(CLUES, "greedy", seeds=1))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_command_tells_the_puzzle_by_its_content(main, in_process, encoding):
    Path("a.in").write_text(str(HOPELESS).replace("\n", "\r\n  "), encoding)
    program = f"{sys.executable} -c \"assert input() == '2'; print('nemoguce')\""
    status, out, _ = main("compare", "a.in", "--strategy", "plain", "--program", program, "--seeds", 2, "--seconds", 60)
    assert status == 0 and out.count("2 / 2") == 2
    status, _, err = main("solve", "a.in")
    assert status == 2 and "use `puzzlekit trapezi`" in err


def test_the_suite_is_the_same_everywhere_and_has_both_answers():
    puzzles = pk.lab.testcases("trapezi")
    assert len({puzzle.name for puzzle in puzzles}) == 24 and puzzles[-1].digest[:8] == "e1b273a6"
    assert 4 <= sum(pk.trapezi.solve(puzzle) is None for puzzle in puzzles) <= 12


def test_a_puzzle_of_a_notebooks_own_class_reaches_its_worker_and_counts_as_it_is_now():
    def outcome(pick, label):
        cell = {"pk": pk, "__name__": "__main__"}
        exec(f"class Mine(pk.cover.Puzzle):\n def pick(self): return {pick}", cell)
        puzzle = cell["Mine"]([1], {"a": [1]})
        puzzle.label = label
        return pk.compare(puzzle, lambda puzzle, *_: puzzle.pick(), steps=1, seeds=1).runs["outcome"].item()

    assert outcome("self.label", ["a"]) == "solved"
    assert outcome("self.label", None) == outcome("None", ["a"]) == "undecided"

"""From an idea to a paper: families, tables, rankings, parameters, and handing an experiment on."""

import math
import zipfile
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import puzzlekit as pk
from puzzlekit.lab import metrics, plots
from puzzlekit.lab._metrics import ranking
from puzzlekit.lab._plots import chart
from tests.lab.racers import BOARDS, fill, made_up
from tests.lab.stores import snapshot

matplotlib.use("agg")
pytestmark = pytest.mark.usefixtures("in_process")


NOTHING = 0


def noting(clues, rng, budget, cells=1000):
    for board in fill(clues, rng, budget, cells):
        budget.record(**{"=left": (board == NOTHING).sum()})
        yield board


def leaving(empty):
    """An experiment from an array of boards × strategies, with one seed."""
    return made_up({(f"b{b}", f"s{s}", 0): [(0, 999), (1, left)] for (b, s), left in np.ndenumerate(empty)})


def test_families_have_names_and_other_seeds_give_other_boards(capsys):
    family, others = pk.lab.family(5, 0.6, count=2), pk.lab.family(5, 0.6, count=2, seed=1)
    assert len({*family, *others}) == 4
    runs = pk.compare([*family, np.asarray(others[0])], "greedy", steps=9, seeds=1).runs
    assert list(runs["family"]) == ["25×25, 60% clues, scrambled"] * 2 + ["25×25, about 60% clues"]
    assert "pattern" not in capsys.readouterr().err
    assert "The hidden pattern completed 2 boards" in repr(
        pk.compare(pk.lab.family(6, 0.6, 2, scrambled=False), "pattern")
    )
    assert "The hidden pattern completed" in capsys.readouterr().err


def test_the_summary_of_known_runs():
    traces = {0: [(0, 9), (1, 0)], 1: [(0, 9), (3, 0)], 2: [(0, 9), (2, 4), (10, 4)], 3: [(0, 9)], 4: [(0, 9), (20, 0)]}
    table = metrics.summary(made_up({("a", "s", seed): trace for seed, trace in traces.items()}))
    assert table.loc["a", "s"].to_dict() == pytest.approx(
        {"boards": 1, "runs": 5, "success": 0.4, "mean": 2, "deviation": 2**0.5, "median": 2}
        | {
            "ert": (1 + 3 + 10 + 10 + 20) / 2,
            "par2": (1 + 3 + 3 * 20) / 5,
            "empty": (4 + 9 + 9) / 5,
            "failed": 1,
            "late": 1,
        }
    )


def test_the_ranking_agrees_with_scipy():
    empty = np.random.default_rng(0).poisson([3, 4, 4, 7], (12, 4))
    table = metrics.ranking(leaving(empty))
    assert list(table["rank"].sort_index()) == pytest.approx(stats.rankdata(empty, axis=1).mean(axis=0))
    assert table["friedman"].iloc[0] == pytest.approx(stats.friedmanchisquare(*empty.T).pvalue)
    widest = table["rank"].max() - table["rank"].min()
    assert table["p"].iloc[[0, -1]].tolist() == pytest.approx([1, 6 * 2 * stats.norm.sf(widest / math.sqrt(20 / 72))])


def test_equal_strategies_are_rarely_ranked_apart():
    rng, alarms = np.random.default_rng(0), np.zeros(2)
    for _ in range(500):
        ranks = pd.DataFrame(stats.rankdata(rng.poisson(5, (10, 4)), axis=1))
        alarms += ranking._friedman(ranks) < 0.05, ranking.pairwise(ranks).min(axis=None) < 0.05
    assert 10 <= alarms[0] <= 38 and alarms[1] <= 38


def test_the_critical_difference_plot_joins_those_that_cannot_be_told_apart():
    ax = plots.ranking(leaving(np.array([[1, 2, 9, 9], [2, 1, 9, 9]] * 10)))
    bars = [one.get_segments()[0][:, 0].round(1).tolist() for one in ax.collections if one.get_linewidth()[0] == 4]
    assert bars == [[1.5, 1.5], [3.5, 3.5]]


def test_times_are_paired_where_both_complete_and_the_rest_are_counted():
    traces = {("a", "quick", seed): [(0, 9), (0.1 + seed / 100, 0)] for seed in range(6)}
    traces |= {("a", "slow", seed): [(0, 9), (1 + seed / 10, seed // 5)] for seed in range(6)}
    row = metrics.paired(made_up(traces), "quick", "slow", of="seconds").loc["a"]
    assert row[["pairs", "better", "first_undecided", "second_undecided"]].tolist() == [5, "quick", 0, 1]
    assert row["ratio"] == pytest.approx(0.1, rel=1e-3)
    lucky = traces | {("a", "quick", seed): [(0, 9), (1, 2)] for seed in (3, 4)}
    assert metrics.paired(made_up(lucky), "quick", "slow", of="seconds").loc["a", "better"] == "unclear"


def test_a_failure_is_reported_and_marked_in_every_table_and_plot(capsys):
    def broken(clues, rng, budget, cells=1):
        yield cels  # noqa: F821

    race = pk.compare(BOARDS, [pk.lab.grid(broken, cells=[2]), pk.lab.grid(noting, cells=[2, 3])], steps=20, seeds=2)
    assert "broken:cells=2 failed in 4 runs: NameError in broken" in capsys.readouterr().err
    asks = {
        "empty_over_time": (), "score_over_time": (), "time_to_target": (), "score_at": (1,), "ranking": (),
        "by_parameter": ("cells",), "paired": ("noting:cells=2", "broken:cells=2"), "scoreboard": (),
    }  # fmt: skip
    for name, arguments in asks.items():
        table, ax = getattr(metrics, name)(race, *arguments), getattr(plots, name)(race, *arguments)
        assert (table.T if name == "scoreboard" else table)["failed"].sum() > 0
        assert "failed" in metrics.latex(table)
        assert any("failed" in text.get_text() for text in ax.figure.findobj(matplotlib.text.Text))
    assert np.isnan(plots.empty_over_time(race).lines[0].get_ydata()).all()
    assert set(metrics.paired(race, *asks["paired"])["better"]) == {"failed"}
    matplotlib.pyplot.close("all")


def test_every_line_of_a_large_grid_can_be_told_apart():
    styles = chart.styles([f"anneal:heat={heat}" for heat in range(40)], "sudoku")
    assert len({tuple(style.values()) for style in styles.values()}) == 40


def test_latex_has_sensible_digits_escaped_names_and_the_best_in_bold():
    race = made_up({("a_1%", "x&y", 0): [(0, 10**5), (1.23456, 1)], ("a_1%", r"\z", 0): [(0, 10**5), (2, 12345)]})
    assert metrics.latex(metrics.scoreboard(race)).splitlines()[2:5] == [
        r"board & x\&y & \textbackslash{}z \\",
        r"\midrule",
        r"a\_1\% & \textbf{9.999} & 8.77 \\",
    ]
    assert r"total & \textbf{1} & 12{,}345 \\" in metrics.latex(metrics.scoreboard(race, of="empty"))
    assert r"a & x\&y & 1 & 1 & 0 & -- & -- & -- & $\infty$ & 20 & \textbf{1} & 0 & 0" in metrics.latex(
        metrics.summary(race)
    )


def test_parameters_get_columns_and_a_plot():
    def tuned(clues, rng, budget, cells=1, order="up", shape=()):
        return fill(clues, rng, budget, cells)

    sweep = pk.compare(
        BOARDS, ["greedy", pk.lab.grid(tuned, cells=[1, 4], order=["a", "b"], shape=[(1, 2)])], steps=99, name="s"
    )
    assert sweep.runs.loc[1:4, ["cells", "parameter_order"]].to_numpy().tolist() == [
        [1, "a"],
        [1, "b"],
        [4, "a"],
        [4, "b"],
    ]
    pd.testing.assert_frame_equal(pk.lab.load("s").runs, sweep.runs)
    table, before = metrics.by_parameter(sweep, "cells"), sum(board.empty for board in BOARDS)
    assert table[table["strategy"] == "tuned:order=a,shape=(1, 2)"]["median"].tolist() == [before - 2, before - 8]
    assert len(plots.by_parameter(sweep, "cells").lines) == 2


def test_records_come_through_the_cache_and_the_files():
    first, again = (pk.compare(BOARDS, [noting, "greedy"], steps=5, seeds=2, name="n") for _ in range(2))
    own = first.records[first.records["strategy"] == "noting"]
    assert list(own)[:6] == ["board", "strategy", "seed", "seconds", "steps", "=left"] and len(own) == 20
    before = snapshot()
    for other in (again, pk.lab.load("n")):
        pd.testing.assert_frame_equal(other.records, first.records)
    assert len(plots.records(first, "=left", against="steps").lines) == 4 and snapshot() == before
    assert ",'=left" in Path("results/experiments/n/records.csv").read_text()


def test_experiments_are_filtered_and_joined():
    short, long = (pk.compare(BOARDS, [fill, "greedy"], steps=steps, seeds=2, name=f"s{steps}") for steps in (2, 9))
    part = short.filter(board=[BOARDS[1]], strategy=fill)
    assert len(part.runs) == part.traces["run"].nunique() == 2
    whole = part.join(short.filter(strategy="greedy"), short.filter(strategy=fill))
    assert (
        metrics.scoreboard(whole)
        .sort_index()
        .sort_index(axis=1)
        .equals(metrics.scoreboard(short).sort_index().sort_index(axis=1))
    )
    assert list(metrics.ranking(short.join(long).filter(strategy=["fill [s2]", "fill [s9]"])).index) == [
        "fill [s9]",
        "fill [s2]",
    ]
    assert metrics.score_at(short, 1, board=BOARDS).equals(metrics.score_at(short, 1))
    with pytest.raises(pk.InputError, match="no seed 7: choose from 0, 1"):
        short.filter(seed=7)


@pytest.fixture
def exported():
    boards = [*BOARDS, pk.lab.testcases("lookalike")[1]]
    return pk.compare(boards, ["anneal:heat=2", pk.lab.grid(noting, cells=[2, 5])], steps=99, seeds=2).export(
        "study.zip"
    )


def test_a_rerun_in_steps_gives_the_same_results(exported, capsys):
    again = pk.lab.rerun(exported, [noting], results="elsewhere")
    assert (len(again.runs), len(again.differences), len(again.missing)) == (18, 0, 0)
    assert "No result differs" in capsys.readouterr().err and Path("elsewhere/lookalike/output_02.txt").exists()
    with zipfile.ZipFile(exported) as archive:
        source = "".join(archive.read(name).decode() for name in archive.namelist() if name.startswith("strategies/"))
    assert "def noting(" in source and "def fill(" in source
    assert "import numpy as np\n" in source and "NOTHING = 0\n" in source


def test_a_rerun_runs_only_the_code_that_it_is_given_and_says_what_differs(exported, capsys):
    assert set(pk.lab.rerun(exported).missing["strategy"]) == {"noting:cells=2", "noting:cells=5"}
    assert "run only if you pass it" in capsys.readouterr().err

    def noting(clues, rng, budget, cells):
        return fill(clues, rng, budget, min(cells, 2))

    assert set(pk.lab.rerun(exported, noting).differences["strategy"]) >= {"noting:cells=5"}
    assert "does not have the source" in capsys.readouterr().err


@pytest.mark.parametrize("damage", ["cut", "flipped", "runs.csv", "setup.json", "boards/", "traces.csv"])
def test_a_damaged_zip_gets_a_clear_error(exported, damage):
    data = bytearray(exported.read_bytes())
    if damage in ("cut", "flipped"):
        data[len(data) // 3] ^= 255
        exported.write_bytes(data[: len(data) // 2] if damage == "cut" else data)
    else:
        with zipfile.ZipFile(exported) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(exported, "w") as archive:
            for name, content in files.items():
                archive.writestr(name, content[:-30] if name.startswith(damage) else content)
    with pytest.raises(pk.InputError, match=r"study\.zip is .*damaged"):
        pk.lab.rerun(exported)


def test_a_rerun_tells_functions_of_one_name_apart_and_keeps_their_parameters(capsys):
    def making(cells):
        def idea(clues, rng, budget, share=1.0, how=None):
            return fill(clues, rng, budget, cells + isinstance(share, float))

        return idea

    strategies = [
        making(1),
        making(3),
        pk.sudoku.Strategy(making(5), share=2.0),
        pk.sudoku.Strategy(making(5), how=min),
    ]
    path = pk.compare(BOARDS, strategies, steps=99, seeds=1, name="ideas").export("ideas.zip")
    again = pk.lab.rerun(path, [making(cells) for cells in (5, 3, 1)])
    assert again.differences.empty and set(again.missing["strategy"]) == {"idea:how=min"}
    assert "as a Strategy with its parameters" in capsys.readouterr().err
    assert pk.lab.rerun(path, making(1)).runs["run"].is_unique and pk.lab.load("ideas-rerun")


def test_a_join_says_where_a_strategy_has_not_run():
    joined = pk.compare(BOARDS, fill, steps=2, seeds=1).join([pk.compare(BOARDS[0], "greedy", steps=2, seeds=1)])
    assert joined.missing[["board", "strategy"]].to_numpy().tolist() == [[BOARDS[1].name, "greedy"]]
    assert joined.filter(late=True).runs.empty


def test_deciding_more_runs_wins_on_time():
    traces = {("a", name, seed): [(0, 9), (1, left)] for name, left in (("sure", 0), ("never", 2)) for seed in range(7)}
    assert metrics.paired(made_up(traces), "never", "sure", of="seconds").loc["a", "better"] == "sure"

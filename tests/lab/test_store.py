import csv
import dataclasses
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import puzzlekit as pk
from puzzlekit._core.problem import PROBLEMS
from tests.judges.sudoku_judge import judge
from tests.lab.stores import CLUES, answer, leaving, one_cell, only, run, snapshot
from tests.lab.toy import Numbers

STORES = Path(__file__).parents[1] / "data" / "stores"  # each as that release wrote it


def test_only_a_strictly_better_output_replaces_the_best():
    store = pk.lab.Store()
    assert store.best(CLUES) is None and not Path("results").exists()
    assert store.add(run(5))
    before = snapshot()
    assert not store.add(run(5, seed=1)) and not store.add(run(6))
    assert snapshot() == before
    assert store.add(run(4)) and store.best(CLUES) == answer(4)
    assert judge(CLUES.cells.tolist(), only(f"results/boards/small-{CLUES.digest[:12]}.txt").read_text())[1] == 4


def test_the_scoreboard_says_how_each_output_was_made():
    store, result = pk.lab.Store(), run(5, seed=7)
    assert store.scoreboard("boards").empty
    store.add(result)
    (row,) = store.scoreboard("boards").itertuples()
    assert (row.board, row.empty, row.method, row.seed, row.version) == ("small", 5, "mine", 7, pk.__version__)
    assert (row.score, row.seconds) == pytest.approx((result.score, result.seconds), abs=1e-3)
    assert row.input_sha256 == CLUES.digest


def test_each_strategy_keeps_its_own_best_whatever_its_options():
    store = pk.lab.Store()
    store.add(run(0, "strong"))
    assert not store.add(pk.sudoku.solve(CLUES, pk.sudoku.Strategy(leaving(9, "weak"), flavour=2), steps=1))
    assert store.best(CLUES) == store.best(CLUES, "strong") == answer(0)
    assert store.best(CLUES, "weak") == store.best(CLUES, leaving(1, "weak")) == answer(9)
    assert store.scoreboard("boards", "weak").strategy.tolist() == ["weak:flavour=2"]
    assert store.best(CLUES, "other") is None


def test_a_run_from_a_given_board_is_not_its_strategys_own_best():
    store = pk.lab.Store()
    assert store.add(run(1, start=answer(2)))
    assert store.best(CLUES, "mine") is None


def test_the_same_cells_under_another_name_share_one_output():
    store = pk.lab.Store()
    store.add(run(5))
    assert not store.add(run(6, clues=pk.sudoku.Board(CLUES.cells, "copy")))
    assert store.add(run(3, clues=pk.sudoku.Board(CLUES.cells, "copy")))
    assert only("results/boards/*.txt").read_text() == str(answer(3))


def test_suites_are_kept_apart_even_for_the_empty_case():
    store = pk.lab.Store()
    store.add(pk.sudoku.solve(pk.lab.testcases("lookalike")[4], one_cell, steps=1))
    assert only("results/*/output_*").parts[1:] == ("lookalike", "output_05.txt")
    assert store.best(pk.lab.testcases("scrambled")[4]) is None
    assert store.scoreboard().board.tolist() == ["05"] and store.scoreboard("scrambled").empty


def test_a_result_is_judged_on_its_way_in():
    forged = dataclasses.replace(run(0), answer=pk.sudoku.Board(answer(0).cells.T))
    with pytest.raises(pk.RuleError, match="clue"):
        pk.lab.Store().add(forged)
    assert not Path("results").exists()


@pytest.mark.parametrize(
    "name", ["../../out", "/out", "..", "=1+1", "'@a", 'a,"b"', "[*]", "é" * 300, "a\nb", "\udc80"]
)
def test_names_stay_text_and_inside_the_store(name, capsys):
    store = pk.lab.Store("a/b/results")
    store.add(run(3, name, pk.sudoku.Board(CLUES.cells, name)))
    assert snapshot(".").keys() == snapshot("a/b/results").keys()
    assert store.best(CLUES) == store.best(CLUES, name) == answer(3)
    assert store.scoreboard("boards").board[0] == (name if name.isprintable() else ascii(name)[1:-1])
    with only("a/b/results/boards/scoreboard.csv").open(encoding="utf-8") as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("wrong", [5, b"x", ["a"]])
def test_a_name_that_is_no_string_is_refused_at_the_call(wrong):
    store = pk.lab.Store()
    for use in (
        lambda: pk.lab.add(CLUES, answer(0), label=wrong),
        lambda: pk.lab.add(CLUES, answer(0), results=wrong),
        lambda: pk.lab.collect(wrong),
        lambda: pk.lab.testcases(wrong),
        lambda: pk.lab.strategies(wrong),
        lambda: store.scoreboard(wrong),
        lambda: store.best(CLUES, wrong),
    ):
        with pytest.raises(pk.InputError):
            use()
    assert not Path("results").exists()


def test_the_scoreboard_has_one_line_for_each_output_whatever_the_order_of_adding():
    rng, least = np.random.default_rng(0), {}
    for clues, empty, name in rng.integers([20, 0, 0], [30, 20, 3], (60, 3)).tolist():
        added = pk.lab.add(pk.sudoku.Board(answer(clues), f"name{name}"), answer(empty))
        assert added.improved == (empty < least.get(clues, 99))
        least[clues] = min(empty, least.get(clues, 99))
    with Path("results/boards/scoreboard.csv").open() as file:
        rows = [(row["input_sha256"], int(row["empty"])) for row in csv.DictReader(file)]
    assert sorted(rows) == sorted((answer(clues).digest, empty) for clues, empty in least.items())
    assert len(list(Path("results/boards").glob("*.txt"))) == len(pk.lab.Store().scoreboard("boards")) == len(least)


def test_a_new_board_neither_lists_the_folder_nor_rewrites_the_scoreboard(monkeypatch):
    def listing(original):
        return lambda path=".": listed.append(Path(path).name) or original(path)

    listed, scoreboard = [], Path("results/boards/scoreboard.csv")
    pk.lab.add(answer(9), answer(0))
    os.link(scoreboard, "same_file")
    for name in ("scandir", "listdir"):
        monkeypatch.setattr(os, name, listing(getattr(os, name)))
    assert pk.lab.add(answer(8), answer(0)).improved and "boards" not in listed and scoreboard.samefile("same_file")


def test_the_history_goes_on_from_a_store_that_had_none():
    shutil.copytree(STORES / "0.2.0", "results")
    store, cases, started = pk.lab.Store(), pk.lab.testcases("lookalike"), pd.Timestamp.now("UTC")
    assert store.history("lookalike").empty and "seconds_spent" in store.history("lookalike")
    tables = [pk.lab.solve(cases[1], one_cell, resume=resume) for resume in (False, False, True)]
    history, seconds = store.history("lookalike"), np.cumsum([table.seconds[0] for table in tables])
    assert history[["board", "strategy", "empty"]].to_numpy().tolist() == [["02", "one_cell", n] for n in (46, 45)]
    assert history.total.tolist() == pytest.approx([1.25 + 10 / 47, 1.25 + 20 / 47], rel=1e-12)
    assert history.seconds_spent.tolist() == pytest.approx(seconds[::2], abs=3e-6)
    assert history.finished.between(started, pd.Timestamp.now("UTC")).all() and store.history("scrambled").empty
    pk.lab.add(cases[1], pk.sudoku.solve(cases[1]))
    assert store.history("lookalike")["empty"].tolist() == [46, 45, 0]
    assert store.history("lookalike", one_cell)["empty"].tolist() == [46, 45]


def test_a_third_puzzle_has_a_scoreboard(monkeypatch):
    monkeypatch.setitem(PROBLEMS, "sorting", "tests.lab.toy:SORTING")
    pk.lab.add(Numbers([4, 3, 2, 1]), [1, 3, 2, 4])
    assert pk.lab.Store().scoreboard("sorting")[["score", "empty"]].to_numpy().tolist() == [[5, 2]]


def test_strategies_are_listed_with_their_parameters_and_defaults():
    parameters = pk.lab.strategies()["parameters"]
    assert {"raising=0.1", "memory=25", "tabu=2"} <= set(parameters["min-conflicts"].split(", "))
    assert parameters["greedy"] == ""


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_a_store_that_an_earlier_release_wrote_opens_whole_and_goes_on(release, capsys):
    shutil.copytree(STORES / release, "results")
    before, store, case = snapshot(), pk.lab.Store(), pk.lab.testcases("lookalike")[0]
    assert (store.best(CLUES), store.best(CLUES, "weak")) == (answer(2), answer(5))
    assert store.best(case).empty == store.best(case, one_cell).empty == 7
    table = store.scoreboard("boards", "weak")
    assert table[["board", "empty", "seed", "version"]].to_numpy().tolist() == [["=first name", 5, 7, release]]
    for path in Path("results").rglob("scoreboard.csv"):
        *owner, suite = path.parent.parts[1:]
        name = (
            {"by_hand-a45e6318": "by hand", "_lambda_-9435f085": "<lambda>"}.get(owner[1], owner[1]) if owner else None
        )
        assert store.scoreboard(suite, name).output_sha256.tolist() == pd.read_csv(path).output_sha256.tolist()
    if release == "0.2.0":
        assert str(store.best(pk.trapezi.parse("1\n000\n000"))) == "111\n222\n"
        assert store.best(pk.trapezi.parse("1\n.0.\n0.0")) == "nemoguce"
    assert snapshot() == before and store.history("boards").empty
    assert not store.add(run(3, "weak")) and store.add(run(1, "strong")) and store.best(CLUES, "weak") == answer(3)
    assert only("results/boards/*.txt").name.startswith("_first_name")
    assert all(line.startswith("Other strategies") for line in capsys.readouterr().err.splitlines())

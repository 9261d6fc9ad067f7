import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import puzzlekit as pk
from tests.judges.sudoku_judge import first_clash

SAMPLES = Path(__file__).parents[2] / "data" / "samples"
INPUTS = Path(__file__).parents[1] / "data" / "inputs"
BOARD, ANSWER = SAMPLES / "sudoku.in", SAMPLES / "sudoku.out"


def test_check_answers_the_sample(cli):
    done = cli("check", stdin=(SAMPLES / "checker.in").read_text())
    assert (done.returncode, done.stdout, done.stderr) == (0, (SAMPLES / "checker.out").read_text(), "")


def test_check_explains(cli):
    done = cli("check", SAMPLES / "checker.in", "--explain")
    assert done.stdout == "CORRECT\nINCORRECT\n  2 is twice in a box: at row 1, column 1 and at row 2, column 2\n"


def test_check_takes_any_white_space_and_values_past_eleven():
    cells = np.zeros((16, 16), int)
    cells[0, 0], cells[1, 1] = 12, 1
    Path("f.in").write_text("1 1 4 " + "\n".join(map(str, cells.ravel())) + "\t2 1 1\n" + "0 " * 14)
    assert list(map(bool, pk.sudoku.check("f.in"))) == [True, True, False]


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("dead_ends.txt", ["CORRECT"] * 3),
        ("good/literature.txt", ["CORRECT"]),
        ("bad/clashing_clues.in", ["INCORRECT"]),
    ],
)
def test_check_reads_the_other_forms(name, verdicts):
    assert list(map(str, pk.sudoku.check(INPUTS / name))) == verdicts


def test_check_says_when_the_other_commands_see_other_boards(cli):
    done = cli("check", stdin="1 0 1 0\n" * 4)
    assert (done.returncode, done.stdout) == (0, "CORRECT\n" * 8)
    assert "finds 8 and is used here. Other commands find 1;" in done.stderr


@pytest.mark.parametrize("order", [1, 2, 3, 5, 6])
def test_check_agrees_with_the_judge_on_many_boards(order):
    rng, side = np.random.default_rng(order), order**2
    shape = (1100 if order < 4 else 40, side, side)
    boards = rng.integers(1, side + 1, shape) * (rng.random(shape) < 0.8 / side)
    np.save("f.npy", boards)
    verdicts = pk.sudoku.check("f.npy")
    assert list(map(bool, verdicts)) == [first_clash(cells.tolist()) is None for cells in boards]
    copy = pickle.loads(pickle.dumps(verdicts[7]))
    assert (copy.board.name, copy.board) == ("f#8", pk.sudoku.Board(boards[7]))
    assert len({copy, verdicts[7]}) == 1


@pytest.mark.parametrize("value", [5, -1])
def test_check_refuses_a_value_out_of_range(cli, value):
    done = cli("check", stdin=f"1 0\n2 {'0 ' * 15}\n{value}\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith(f"standard input, line 3: a cell holds {value},")


def test_score(cli):
    done = cli("score", BOARD, "-", stdin=ANSWER.read_text())
    assert (done.returncode, done.stdout) == (0, "8.33 points, 2 of 12 cells left empty\n")


@pytest.mark.parametrize(
    ("output", "reason"),
    [("2\n" + ANSWER.read_text(), "line 1 is the order"), ("0 0 0 0\n" * 4, "the clue 2 at row 1, column 2")],
)
def test_a_zero_comes_with_its_reason(cli, output, reason):
    done = cli("score", BOARD, "-", stdin=output)
    assert done.returncode == 1
    assert done.stdout.startswith("0.00 ")
    assert reason in done.stdout


@pytest.mark.parametrize("files", [(BOARD, "nowhere.txt"), (INPUTS / "bad" / "clashing_clues.in", ANSWER), ("-", "-")])
def test_bad_input_is_no_score(cli, files):
    done = cli("score", *files)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("arguments", [("check", "--explain", SAMPLES / "checker.in"), ("score", BOARD, ANSWER)])
def test_nothing_heavy_is_loaded(arguments):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    command = [sys.executable, "-c", f"{report}; from puzzlekit.cli import main; main()", *map(str, arguments)]
    modules = set(subprocess.run(command, capture_output=True, text=True, check=True).stderr.split())
    assert "numpy" in modules
    assert not modules & {"numba", "pandas", "matplotlib"}

import zipfile
from pathlib import Path

import puzzlekit as pk
from tests.lab.stores import CLUES, answer, one_cell, only


def test_add_judges_and_keeps_the_better_output(cli):
    Path("small.in").write_text(CLUES.as_input())
    better, worse, wrong = (
        cli("add", "small.in", "-", "--results", "mine", stdin=str(board))
        for board in (answer(2), answer(3), pk.sudoku.Board(answer(0).cells.T))
    )
    assert (better.returncode, worse.returncode, wrong.returncode) == (0, 0, 1)
    assert better.stdout.startswith("9.51 points: the new best") and "not stored" in worse.stdout
    assert "clue" in wrong.stderr and only("mine/boards/*.txt").read_text() == str(answer(2))


def test_collect_without_official_outputs_fails_and_writes_nothing(cli):
    done = cli("collect")
    assert done.returncode == 1 and "Missing: 01, 02" in done.stdout and not list(Path().iterdir())


def test_from_download_to_submission(cli, official, monkeypatch):
    monkeypatch.delenv("PUZZLEKIT_DATA")
    assert cli("download", "--from", ".").returncode == 2
    assert cli("download", "--from", official).returncode == 0
    pk.lab.solve(None, one_cell)
    done = cli("collect", "--output", "entry.zip")
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith(
        f"{Path('entry.zip').absolute()}: 10 of 10 outputs"
    )
    with zipfile.ZipFile("entry.zip") as archive:
        assert archive.read("output_08.txt") == Path("results/ioi2017/output_08.txt").read_bytes()

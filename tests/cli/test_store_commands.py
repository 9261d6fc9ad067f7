import shutil
import zipfile
from pathlib import Path

import pytest

import puzzlekit as pk
from tests.lab.stores import CLUES, answer, one_cell, only, snapshot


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


@pytest.mark.parametrize("packed", [False, True])
def test_a_folder_or_zip_of_outputs_is_added_under_a_label(main, packed):
    cases = pk.lab.testcases("lookalike")
    Path("theirs").mkdir()
    Path("theirs/output_01.txt").write_text(str(pk.sudoku.solve(cases[0]).board))
    Path("theirs/2.out").write_text(str(cases[1]))
    Path("theirs/03.out").write_text(str(cases[1]))
    Path("theirs/notes.txt").write_text("hello")
    source = shutil.make_archive("theirs", "zip", ".", "theirs") if packed else "theirs"
    status, out, _ = main("add", source, "--label", "alice")
    assert (status, out.count("the new best"), "was changed" in out, "not that of a board" in out) == (1, 2, True, True)
    before = snapshot()
    status, out, _ = main("scoreboard", "--strategy", "alice")
    assert status == 0 and "Total: 10.00 for 2 outputs" in out and snapshot() == before


def test_a_board_and_its_output_cannot_both_be_standard_input(main):
    status, _, err = main("add", "-", "-")
    assert status == 2 and "only one of" in err

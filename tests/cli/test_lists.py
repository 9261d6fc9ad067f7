import signal
from pathlib import Path

import numpy as np
import pytest

import puzzlekit as pk

UNIQUE = ".2..3.....4....1"


def test_count_gives_each_board_its_line_whatever_its_order(main):
    full = pk.sudoku.generate(3, 1.0).as_input()
    Path("some.txt").write_text("2\n" + "0 0 0 0\n" * 4 + "2\n" + "1 0 0 0\n" * 4 + full + "2\n" + "0 0 0 0\n" * 4)
    status, out, _ = main("count", "some.txt", "--limit", 500)
    assert (status, [line.split(",")[0] for line in out.splitlines()]) == (
        0,
        ["288 some#1", "0 some#2", "1 some#3", "288 some#4"],
    )
    assert ", as 1 is twice in a" in out
    assert main("count", "some.txt", "--limit", 5, "--output", "counts.txt")[:2] == (0, "")
    assert Path("counts.txt").read_text().startswith("5 or more: some#1\n")


def test_a_board_out_of_time_is_never_shown_as_a_count(main):
    Path("two.txt").write_text("0" * 81 + "\n" + "".join(str(pk.sudoku.generate(3, 1.0)).split()))
    assert main("count", "two.txt", "--limit", 10**15, "--seconds", 0.05)[:2] == (3, "? two#1: undecided\n1 two#2\n")


@pytest.mark.parametrize("flags", ["--limit 0", "--seconds nan", "--threads 0", "--output one.txt", "--output no/c"])
def test_a_bad_option_of_count_spoils_no_file(main, flags):
    for name in ("one.txt", "counts.txt"):
        Path(name).write_text(UNIQUE)
    assert main("count", "one.txt", "--output", "counts.txt", *flags.split())[:2] == (2, "")
    assert [path.read_text() for path in Path().iterdir()] == [UNIQUE] * 2


@pytest.fixture
def ctrl_c_in_a_list(monkeypatch):
    """Ctrl-C comes as soon as the progress bar shows that a board is done."""

    def update(bar, step):
        if step:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("tqdm.tqdm.update", update)
    monkeypatch.setattr("_pytest.capture.CaptureIO.isatty", lambda _: True)
    monkeypatch.delenv("PUZZLEKIT_PROGRESS", raising=False)


def test_ctrl_c_keeps_the_counts_so_far(main, ctrl_c_in_a_list):
    Path("two.txt").write_text("".join(str(pk.sudoku.generate(3, 1.0)).split()) + "\n" + "0" * 81)
    assert main("count", "two.txt", "--limit", 10**15, "--threads", 1)[:2] == (130, "1 two#1\n? two#2: undecided\n")


def test_ctrl_c_leaves_a_line_for_the_boards_of_later_orders(main, ctrl_c_in_a_list):
    Path("t.txt").write_text("".join(str(pk.sudoku.generate(3, 1.0)).split()) + f"\n{'0' * 81}\nSmall\n{'0' * 16}")
    status, out, _ = main("count", "t.txt", "--limit", 10**15, "--threads", 1)
    assert (status, out) == (130, "1 t#1\n? t#2: undecided\n? t#3: undecided\n")


def test_ctrl_c_before_the_first_count_leaves_its_line(main, ctrl_c_in_a_list, monkeypatch):
    monkeypatch.setattr("tqdm.tqdm.update", lambda *_: signal.raise_signal(signal.SIGINT))
    Path("one.txt").write_text("0" * 81)
    assert main("count", "one.txt", "--limit", 10**15, "--threads", 1)[:2] == (130, "? one: undecided\n")


def test_a_refused_count_leaves_its_output_alone(main):
    Path("one.txt").write_text("0" * 16), Path("counts.txt").write_text("earlier")
    assert main("count", "one.txt", "--limit", 0, "--output", "counts.txt")[0] == 2
    assert Path("counts.txt").read_text() == "earlier"


def test_a_file_may_have_a_tilde_in_front(main):
    Path("~draft.txt").write_text("0" * 16)
    assert main("count", "~draft.txt")[:2] == (0, "288 ~draft\n")


def test_ctrl_c_keeps_the_puzzles_so_far(main, ctrl_c_in_a_list):
    status, out, _ = main("generate", "--count", 100_000, "--threads", 1)
    assert status == 130 and 0 < len(out.splitlines()) < 100_000 and {*map(len, out.splitlines())} == {81}


@pytest.mark.parametrize(("order", "count"), [(2, 4), (2, 16), (3, 1), (3, 9), (3, 81), (4, 1), (4, 16), (6, 2)])
def test_a_generated_list_has_a_puzzle_a_line_and_reads_back(main, order, count):
    flags = ["--order", order, "--count", count, "--clues", 0.4, "--scrambled", "--seed", 3]
    assert main("generate", *flags, "--output", "list.txt") == (0, "", "")
    assert len(Path("list.txt").read_text().splitlines()) == count
    assert np.array_equal(pk.sudoku.read_all("list.txt"), pk.sudoku.generate_all(order, count, 0.4, seed=3))


def test_unique_puzzles_count_as_one(main):
    main("generate", "--count", 20, "--unique", "--output", "list.txt")
    assert main("count", "list.txt")[1].splitlines() == [f"1 list#{number}" for number in range(1, 21)]

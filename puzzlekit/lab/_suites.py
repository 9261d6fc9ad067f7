"""What is known of the three suites of ten testcases without reading or generating any."""

from typing import NamedTuple

from puzzlekit._errors import InputError
from puzzlekit.sudoku._board import Board

OFFICIAL, LOOKALIKE, SCRAMBLED = "ioi2017", "lookalike", "scrambled"
SUITES = {OFFICIAL: "the official ten", LOOKALIKE: "the ten look-alikes", SCRAMBLED: "the ten scrambled look-alikes"}


class Case(NamedTuple):
    """The shape that a testcase has in every suite, and the SHA-256 of its official file."""

    order: int
    clues: int
    sha256: str


CASES = {
    "01": Case(2, 8, "02017706293052c55e403780a32adc07b2eb27f7420e6f0defa2f0268c3112de"),
    "02": Case(3, 34, "e786b8c636548104caa933b295b98e81fbbcaddd9510a2cf1a274fe165d8cf14"),
    "03": Case(3, 45, "1d9990b178e4caeea41211fb6a29e7a20f9d23d0d1f7630e873c0080735e018e"),
    "04": Case(10, 5_000, "94af78bcce9bb497601fcc3e0ccb6f89c3040f55b9d3e2c38778b2281d7dad6a"),
    "05": Case(20, 0, "cf3eee2afb2b2be9e2704320bddc1f7182b1602aa0dff074136e2c27511df580"),
    "06": Case(4, 85, "b699b0739e313b517991ec4ba1e40ee8c9f4d6ed6344fd7ee8f51e533e0f3cb4"),
    "07": Case(8, 50, "cf3b6fb2061ce906348cb1c2b0aa9d11c821f7c4c70a04b8abd9b1204d46ee61"),
    "08": Case(12, 10_000, "a50ad5d5a1699ecb87263cfd266468e487ff1cc93ba53a6124f91b4e9e5db8ec"),
    "09": Case(16, 50_000, "c10972c498ab37e72beea19f63d9d5c3fd45f4c403fa898743801c27d2a94380"),
    "10": Case(20, 89_859, "046f03a3e19e49b82658c3efb888276872c85f9f42266066d4e9f4214d684d29"),
}

_GENERATED = {  # how the digests of each look-alike and its scrambled twin start
    "01": ("7c26165239cafc70", "2ec87c4e695a7ad3"),
    "02": ("5cb285ecd82c294d", "61e30499a6ebdc14"),
    "03": ("f4df1a1ead8e2d49", "f85b17b44a8df6ce"),
    "04": ("6c5178bbf8d75713", "c7952148d96a52a9"),
    "05": ("cf3eee2afb2b2be9", "cf3eee2afb2b2be9"),
    "06": ("7beece4d2b5bf87f", "d27b256d0538d53d"),
    "07": ("e9cc001903ace83b", "b81f607453c2472f"),
    "08": ("f36e91c4842ce64d", "ef8ff10917391367"),
    "09": ("82e36f950163cb85", "dc455fbd0cd861e2"),
    "10": ("b61af00dd402d3a2", "a1bda57003cea697"),
}


class Testcase(Board):
    """A board that knows its suite. Its cells cannot always tell: case 05 is empty in all three."""

    def __init__(self, board: Board, name: str, suite: str) -> None:
        super().__init__(board.cells, name)
        self.suite = suite


def as_testcase(board: Board) -> Testcase | None:
    """The testcase that `board` is, if any. A plain empty board of order 20 is the official 05."""
    if isinstance(board, Testcase):
        return board
    for name, case in CASES.items():
        if (board.order, board.cells.size - board.empty) == (case.order, case.clues):
            for suite, start in zip(SUITES, (case.sha256, *_GENERATED[name]), strict=True):
                if board.digest.startswith(start):
                    return Testcase(board, name, suite)
    return None


def checked_suite(suite: str) -> str:
    """`suite`, if there is one of that name."""
    if suite not in SUITES:
        raise InputError(f"there is no suite {suite!r}: choose from {', '.join(SUITES)}")
    return suite

"""A strategy's own numbers, in bounded memory."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from puzzlekit._errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Record: TypeAlias = dict[str, float]  # `seconds`, `steps`, and the numbers of one call

_MOST_ROWS = 1000  # for each set of names
_MOST_SETS = 50
_RESERVED = {"seconds", "steps", "board", "strategy", "seed", "run"}


class _Series:
    """Every `stride`-th record, and the last. The stride doubles whenever there are too many."""

    def __init__(self) -> None:
        self.rows: list[Record] = []
        self.last: Record = {}
        self.calls, self.stride = 0, 1

    def add(self, record: Record) -> None:
        if self.calls % self.stride == 0:
            self.rows.append(record)
            if len(self.rows) == _MOST_ROWS:
                self.rows, self.stride = self.rows[::2], 2 * self.stride
        self.last, self.calls = record, self.calls + 1


class Records:
    """Each set of names is thinned by itself, so a number that is noted often does not crowd out a rare one."""

    def __init__(self) -> None:
        self._series: dict[tuple[str, ...], _Series] = {}

    def add(self, seconds: float, steps: int, numbers: dict[str, Any]) -> None:
        record = {"seconds": seconds, "steps": steps}
        for name, number in numbers.items():
            if not hasattr(number, "__float__") or getattr(number, "shape", None):
                raise InputError(f"budget.record takes single numbers, but {name} is of type {type(number).__name__}")
            record[name] = float(number)
        (self._series.get(tuple(numbers)) or self._open(tuple(numbers))).add(record)

    def rows(self) -> list[Record]:
        """All that was kept, in order of time."""
        kept = {id(row): row for series in list(self._series.values()) for row in (*series.rows, series.last) if row}
        return sorted(kept.values(), key=lambda row: row["seconds"])

    def _open(self, names: tuple[str, ...]) -> _Series:
        if taken := _RESERVED.intersection(names):
            raise InputError(f"budget.record cannot take {min(taken)}, which is a column of its own: rename it")
        if len(self._series) == _MOST_SETS:
            raise InputError(f"budget.record takes at most {_MOST_SETS} different sets of names in one run")
        return self._series.setdefault(names, _Series())


def records_table(records: Iterable[Record]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(records) or {"seconds": [], "steps": []}).astype({"seconds": float, "steps": "int64"})

"""From what the user asked for to the jobs that answer it. Every bad argument is refused here, before any work."""

import itertools
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._errors import InputError
from puzzlekit.lab._boards import Sources, gather
from puzzlekit.lab._experiments.fingerprint import Fingerprint, short_hash, solver_source
from puzzlekit.lab._experiments.job import Job, one_line
from puzzlekit.lab._experiments.parcel import pack
from puzzlekit.lab._suites import as_testcase
from puzzlekit.lab._testcases import testcases
from puzzlekit.sudoku._board import Board
from puzzlekit.sudoku._strategy import Strategy, StrategyLike

Strategies: TypeAlias = StrategyLike | Iterable[StrategyLike | Iterable[StrategyLike]]

_MAX_RUNS = 1_000_000
_MAX_SEED = 2**63 - 1  # what a table's column holds


class Plan(NamedTuple):
    """The jobs of an experiment, seed by seed, so that one cut short has its first seeds whole."""

    jobs: list[Job]
    source: str  # the hash of the solver that their keys assume


class _Entrant(NamedTuple):
    label: str
    options: str
    digest: str
    parcel: bytes


def grid(strategy: StrategyLike, /, **options: Iterable[Any]) -> list[Strategy]:
    """`strategy` with every combination of the listed values: `grid("anneal", heat=[0.5, 1, 2])`."""
    choices = {option: _several(values) for option, values in options.items()}
    for option, values in choices.items():
        if not values:
            raise InputError(f"the grid has no values for {option}")
    return [Strategy(strategy, **dict(zip(choices, row, strict=True))) for row in itertools.product(*choices.values())]


def make_plan(boards: Sources | None, strategies: Strategies, seeds: int | Iterable[int], budget: Budget) -> Plan:
    """One job for each board, strategy and seed."""
    numbers, entrants, named = _seeds(seeds), _entrants(strategies, budget), _named_boards(boards)
    if len(numbers) * len(entrants) * len(named) > _MAX_RUNS:
        raise InputError(f"an experiment may have at most {_MAX_RUNS:,} runs: give fewer boards, strategies or seeds")
    source = solver_source()
    runs = itertools.product(numbers, named.items(), entrants)
    return Plan([_job(name, board, entrant, seed, budget, source) for seed, (name, board), entrant in runs], source)


def _job(name: str, board: Board, entrant: _Entrant, seed: int, budget: Budget, source: str) -> Job:
    terms = seed, budget.seconds, budget.steps, budget.threads
    key = short_hash(source, _suite(board), board.digest, entrant.digest, *terms)
    labels = {
        "board": name,
        "strategy": entrant.label,
        "seed": seed,
        "suite": _suite(board),
        "order": board.order,
        "empty_before": board.empty,
        "board_hash": board.digest,
        "options": entrant.options,
        "budget_seconds": budget.seconds,
        "budget_steps": budget.steps,
        "threads": budget.threads,
        "run": key,
    }
    return Job(key, labels, board, entrant.parcel, *terms)


def _several(values: Any) -> list[Any]:
    """A list of the values, or of the one value."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        return list(range(whole_number("seeds", seeds, 1, _MAX_RUNS)))
    numbers = sorted({whole_number("a seed", seed, 0, _MAX_SEED) for seed in itertools.islice(seeds, _MAX_RUNS + 1)})
    if not numbers:
        raise InputError("there are no seeds: give a count, or a list of them")
    return numbers


def _entrants(strategies: Strategies, budget: Budget) -> list[_Entrant]:
    entrants = {}
    for strategy in (Strategy(one) for item in _several(strategies) for one in _several(item)):
        strategy._check_budget(budget)
        fingerprint = Fingerprint(strategy)
        options = shlex.join(strategy.command) if strategy.command else str(strategy)[len(strategy.name) + 1 :]
        entrant = _Entrant(str(strategy), one_line(options), fingerprint.digest, pack(strategy, fingerprint))
        entrants[entrant.digest] = entrant
    if not entrants:
        raise InputError("there are no strategies to compare")
    labels = _told_apart([entrant.label for entrant in entrants.values()], list(entrants))
    return [entrant._replace(label=label) for entrant, label in zip(entrants.values(), labels, strict=True)]


def _named_boards(boards: Sources | None) -> dict[str, Board]:
    unique: dict[str, Board] = {}
    for board in _boards(boards):
        unique.setdefault(short_hash(_suite(board), board.digest), board)
    if not unique:
        raise InputError("there are no boards to run on")
    several_suites = len({_suite(board) for board in unique.values()} - {""}) > 1
    names = [f"{_suite(b)}/{b.name}" if several_suites and _suite(b) else b.name for b in unique.values()]
    return dict(zip(_told_apart(names, list(unique)), unique.values(), strict=True))


def _boards(sources: Sources | None) -> Iterator[Board]:
    """The boards to run on. A testcase is known as one, whichever file it came from."""
    boards, errors = (testcases(), []) if sources is None else gather(sources)
    if errors:
        raise InputError("\n".join(map(str, errors)))
    return (as_testcase(board) or board for board in boards)


def _suite(board: Board) -> str:
    return getattr(board, "suite", None) or ""


def _told_apart(names: list[str], digests: list[str]) -> list[str]:
    """`names`, with a bit of its hash after each that is not the only one of its spelling."""
    names = [one_line(name) for name in names]
    counts = Counter(names)
    length = next(n for n in itertools.count(4) if len({digest[:n] for digest in digests}) == len(digests))
    return [name if counts[name] == 1 else f"{name}#{d[:length]}" for name, d in zip(names, digests, strict=True)]

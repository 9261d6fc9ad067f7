"""The driver: it runs one strategy on one puzzle, and owns the clock and Ctrl-C."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Literal, cast

from puzzlekit._core.checks import real_number, whole_number
from puzzlekit._core.signals import reliable_interrupts
from puzzlekit._cover.peers import PEERS, require_peer
from puzzlekit._errors import InputError, Interrupted
from puzzlekit._io.progress import progress_bar
from puzzlekit._jit.clock import now
from puzzlekit.trapezi._geometry import hexagon
from puzzlekit.trapezi._kernels.colouring import colour
from puzzlekit.trapezi._puzzle import Puzzle, Tiling, require_puzzle
from puzzlekit.trapezi._strategies import STRATEGIES, Decision, Slices, warm_up


@dataclass(frozen=True, repr=False, kw_only=True)
class Run:
    """What one strategy made of one puzzle."""

    strategy: str
    outcome: Literal["solved", "impossible", "undecided"]
    tiling: Tiling | None  # when solved
    reason: str | None  # when impossible
    nodes: int  # choices and moves; a peer tells its own only once it has decided
    seconds: float  # without compilation, or the start of a peer's process

    def __repr__(self) -> str:
        return f"{self.strategy}: {self.outcome} after {self.nodes:,} nodes and {1000 * self.seconds:,.1f} ms"


def solve(puzzle: Puzzle, seconds: float = 10, *, strategy: str = "auto", seed: int = 0) -> Tiling | None:
    """A tiling of `puzzle`, or None if it is proved that there is none.

    `strategy` is "auto", "plain", "sat" or "cp-sat". If `seconds` pass first, `TimeoutError` is raised.
    Ctrl-C raises `Interrupted`.
    """
    return _decided(run(puzzle, seconds, strategy=strategy, seed=seed), seconds).tiling


def explain(puzzle: Puzzle, seconds: float = 10) -> str | None:
    """Why `puzzle` has no tiling, or None if it has one. If `seconds` pass first, `TimeoutError` is raised."""
    return _decided(run(puzzle, seconds), seconds).reason


def run(puzzle: Puzzle, seconds: float = 10, *, strategy: str = "auto", seed: int = 0) -> Run:
    """Like `solve`, but gives a report, in which running out of time is one more outcome."""
    puzzle, seconds, seed = require_puzzle(puzzle), real_number("seconds", seconds), whole_number("seed", seed)
    _require_strategy(strategy)
    try:
        with reliable_interrupts() as check_interrupt, closing(STRATEGIES[strategy](puzzle, seconds, seed)) as slices:
            if strategy == "auto":
                warm_up()
            started = now()
            pieces, nodes, reason, own_seconds = _drive(slices, seconds, check_interrupt)
            tiling = None if pieces is None else Tiling(puzzle, colour(pieces, hexagon(puzzle.size).neighbours))
    except KeyboardInterrupt:
        raise Interrupted from None
    return Run(
        strategy=strategy,
        outcome="solved" if tiling else "impossible" if reason else "undecided",
        tiling=tiling,
        reason=reason,
        nodes=nodes,
        seconds=now() - started if own_seconds is None else own_seconds,
    )


def _require_strategy(strategy: object) -> None:
    if not isinstance(strategy, str) or strategy not in STRATEGIES:
        raise InputError(f"Trapezi has no strategy {strategy!r}: choose from {', '.join(STRATEGIES)}")
    if strategy in PEERS:
        require_peer(strategy)


def _drive(slices: Slices, seconds: float, check_interrupt: Callable[[], None]) -> Decision:
    """Run slices until they decide. If time runs out, the decision has neither pieces nor a reason."""
    started = now()
    with progress_bar("Trapezi") as bar:
        while True:
            try:
                nodes = next(slices)
            except StopIteration as end:
                return cast(Decision, end.value)
            check_interrupt()
            if (spent := now() - started) >= seconds:
                return Decision(None, nodes)
            bar.show(spent / seconds, f"{nodes:,} nodes")


def _decided(report: Run, seconds: float) -> Run:
    if report.outcome == "undecided":
        raise TimeoutError(f"undecided after {seconds:g} s: no tiling was found, and no proof; allow more seconds")
    return report

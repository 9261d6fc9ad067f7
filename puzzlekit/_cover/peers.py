"""The peers, CP-SAT and CaDiCaL, on exact cover: both puzzles ask for options that meet every need exactly once.

They run in a child process, because CaDiCaL holds the GIL and cannot be interrupted.
"""

import pickle
import sys
from collections.abc import Generator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from numpy.typing import NDArray

from puzzlekit._core.checks import require_extra
from puzzlekit._core.child import child_process
from puzzlekit._errors import InputError

PEERS = {"cp-sat": "ortools", "sat": "pysat"}  # and the module that each one imports
_BYTES_PER_OPTION = 4000  # a round figure above what either peer takes once it is searching
_WORKER = Path(__file__).with_name("peer_process.py")


class Verdict(NamedTuple):
    """What a peer decided."""

    chosen: list[int] | None  # the options of an exact cover, or None if there is none
    branches: int
    seconds: float  # to encode, load and solve, without starting the process


def require_peer(peer: str) -> None:
    """Refuse a peer that is not installed."""
    require_extra("peers", PEERS[peer], f"the strategy {peer}")


def require_memory(peer: str, options: int) -> None:
    """Refuse a model that would not fit in the memory that is free now."""
    needed, free = options * _BYTES_PER_OPTION, psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{peer} would need about {needed / 2**30:.0f} GB for {options:,} options, "
            f"but {free / 2**30:.0f} GB are free: use one of the kit's own strategies"
        )


def ask_peer(
    peer: str, options: NDArray[np.integer], needs: int, *, seconds: float, seed: int = 0, threads: int = 1
) -> Generator[None, None, Verdict]:
    """Look for rows of `options` that between them hold each number below `needs` once.

    Yields every few milliseconds until the peer decides. The caller owns the deadline, and ends the peer by closing
    the generator; `seconds` only tells a peer whose caller has died when to give up.
    """
    question = pickle.dumps((peer, options, needs, seconds, seed % 2**31, threads))
    with child_process(peer, [sys.executable, "-P", str(_WORKER)], question) as child:
        while child.is_running():
            yield
        return Verdict(*pickle.loads(child.output()))

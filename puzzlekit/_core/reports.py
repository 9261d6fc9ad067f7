"""What the kit's own strategies yield to the driver."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple, TypeAlias


class Found(NamedTuple):
    """An answer, and the method to credit for it. The strategy vouches for it, so it is judged only if it is kept."""

    answer: Any
    method: str


class Impossible(NamedTuple):
    """A proof that there is no solution. `places` are the parts of the puzzle that the reason speaks of."""

    reason: str = "the search ruled out every way"
    places: tuple[int, ...] = ()


class Glimpse(NamedTuple):
    """Work in progress that is no answer. `look` gives its state, and is called only if someone is watching."""

    look: Callable[[], Any]


class Hint(NamedTuple):
    """Advice for the strategy's author."""

    text: str


Report: TypeAlias = Found | Impossible | Glimpse | Hint | None
Reports: TypeAlias = Generator[Report, None, None]

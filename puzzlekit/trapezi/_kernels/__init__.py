"""The compiled parts. `counting` and `heights` restate the puzzle; `local` and `search` solve what they leave."""

from collections.abc import Callable
from typing import cast

import numpy as np

# numba compiles a helper anew for each width of integer, and for each constant, that it is passed.
widen = cast(Callable[[int], int], np.int64)

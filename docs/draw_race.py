"""Run the README's example, and draw its picture. `make notebooks` calls this."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt

import puzzlekit as pk

DOCS = Path(__file__).parent

results = TemporaryDirectory()  # a store of its own, so that the board is one from this race
os.environ["PUZZLEKIT_RESULTS"] = results.name
example: dict[str, Any] = {}
exec(re.findall(r"```python\n(.*?)```", (DOCS.parent / "README.md").read_text(), re.DOTALL)[0], example)
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), width_ratios=(2, 3), layout="constrained")
pk.sudoku.draw(pk.lab.Store().best(example["board"]), left, title="The board, as the best run left it")
pk.lab.plots.empty_over_time(example["race"], ax=right)
figure.savefig(DOCS / "race.png", dpi=90)

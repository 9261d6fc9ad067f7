"""Exported files, solved by CaDiCaL and read back through their comments alone."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest
from pysat.formula import CNF
from pysat.solvers import Cadical195

import puzzlekit as pk
from puzzlekit.trapezi._geometry import hexagon
from tests.sudoku import naive


def models(path):
    """For each model, the numbers in the comments of the clues and of the true variables."""
    text, formula = Path(path).read_text(), CNF(from_file=path)
    variables, count = map(int, re.search(r"^p cnf (\d+) (\d+)$", text, re.MULTILINE).groups())
    assert count == len(formula.clauses)
    assert variables == max((abs(literal) for clause in formula.clauses for literal in clause), default=0)
    meanings = dict(re.findall(r"^c variable (\d+): (.*)$", text, re.MULTILINE))
    solver = Cadical195(formula.clauses) if all(formula.clauses) else None
    while solver and solver.solve():
        true = [literal for literal in solver.get_model() if str(literal) in meanings]
        lines = [*re.findall(r"^c clue: (.*)$", text, re.MULTILINE), *(meanings[str(literal)] for literal in true)]
        yield np.array([re.findall(r"\d+", line) for line in lines], int)
        solver.add_clause([-literal for literal in true])


def as_cells(model, side):
    cells = np.zeros((side, side), int)
    cells[model[:, 0] - 1, model[:, 1] - 1] = model[:, 2]
    return cells


@pytest.mark.parametrize("cells", [naive.cut(2, 0.2), naive.cut(3, 0.4), naive.scattered(3, 70, 1)])
def test_the_models_of_a_sudoku_are_its_completions(cells):
    pk.sudoku.export(cells, "board.cnf")
    found = sorted(as_cells(model, len(cells)).tolist() for model in models("board.cnf"))
    assert found == sorted(completion.tolist() for completion in naive.completions(cells))


def test_needs_with_many_options_get_helper_variables():
    clues = naive.cut(5, 0.1)
    pk.sudoku.export(clues, "board.CNF")
    cells = as_cells(next(models("board.CNF")), 25)
    naive.require_valid_answer(clues, cells)
    assert cells.all()


def test_minizinc_data():
    pk.sudoku.export([[1, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 0], [0, 0, 0, 4]], "board.dzn")
    rows = "1, _, _, _,\n_, _, 2, _,\n_, _, _, _,\n_, _, _, 4"
    assert Path("board.dzn").read_text() == f"n = 4;\nx = array2d(1..n, 1..n, [\n{rows}\n]);\n"


@pytest.mark.parametrize(("solvable", "seed"), list(itertools.product([True, False], range(3))))
def test_the_models_of_a_trapezi_puzzle_are_tilings(solvable, seed):
    puzzle = pk.trapezi.generate(3, holes=0.25, solvable=solvable, seed=seed)
    pk.trapezi.export(puzzle, "puzzle.cnf")
    model = next(models("puzzle.cnf"), None)
    assert (model is None) == (pk.trapezi.solve(puzzle) is None)
    if model is not None:
        assert sorted(model.ravel() - 1) == np.flatnonzero(puzzle.shaded).tolist()
        assert all(set(ends) < set(hexagon(3).neighbours[middle]) for middle, *ends in model - 1)


@pytest.mark.parametrize(
    ("export", "puzzle", "path", "message"),
    [
        (pk.sudoku.export, np.zeros((4, 4)), "board.txt", r"\.cnf for DIMACS"),
        (pk.sudoku.export, np.zeros((4, 4)), "missing/board.cnf", "no folder"),
        (pk.sudoku.export, np.ones((4, 4)), "board.cnf", "clash"),
        (pk.sudoku.export, np.zeros((121, 121)), "board.cnf", "1,771,561 variables"),
        (pk.trapezi.export, pk.trapezi.generate(2), "puzzle.dzn", "only as DIMACS"),
    ],
)
def test_refusals_write_nothing(export, puzzle, path, message):
    with pytest.raises(pk.InputError, match=message):
        export(puzzle, path)
    assert not list(Path().iterdir())

"""A hash of the kit's code that can change a run's result."""

import ast
import functools
from pathlib import Path

from puzzlekit._core import syntax
from puzzlekit._core.problem import Problem
from puzzlekit._io.names import short_hash

_SHARED = [Path(__file__).parents[1] / name for name in ("_core", "_jit", "_cover")]


def solver_source(problem: Problem) -> str:
    """It is of the files as they are on disk now. Comments, docstrings and layout do not count."""
    files = (file for path in (*_SHARED, *problem.sources) for file in sorted(path.rglob("*.py")) or [path])
    return short_hash(*(_meaning(file.read_bytes()) for file in files))


@functools.cache
def _meaning(source: bytes) -> str:
    tree = syntax.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return short_hash(ast.dump(tree))

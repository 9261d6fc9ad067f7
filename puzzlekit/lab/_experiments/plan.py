"""From what the user asked for to the jobs that answer it. Every bad argument is refused here, before any work."""

from __future__ import annotations

import ast
import inspect
import itertools
import linecache
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from puzzlekit._core.budget import Budget
from puzzlekit._core.checks import whole_number
from puzzlekit._core.pickling import Survey, is_plain_instance, pack
from puzzlekit._core.problem import PROBLEMS, Instance, Problem, problem_of
from puzzlekit._core.strategy import Strategy, StrategyLike, literal, solver_for, syntax_tree
from puzzlekit._errors import InputError
from puzzlekit._io.names import one_line, short_hash
from puzzlekit.lab._experiments.columns import Description, as_cell, as_data
from puzzlekit.lab._experiments.experiment import flattened, several
from puzzlekit.lab._experiments.worker import Job, Terms
from puzzlekit.lab._inputs import Sources, gather
from puzzlekit.lab._testcases import identified

Strategies: TypeAlias = StrategyLike | Iterable[StrategyLike | Iterable[StrategyLike]]

_MAX_RUNS = 1_000_000
_MAX_SEED = 2**63 - 1  # what a table's column holds


class Plan(NamedTuple):
    """The jobs of an experiment, seed by seed, so that one cut short has its first seeds whole."""

    jobs: list[Job]
    strategies: dict[str, Description]
    skipped: Sequence[dict[str, Any]] = ()  # the board, strategy and seed of runs that cannot be done


class Packed(NamedTuple):
    """A strategy that is ready to be sent to a worker."""

    label: str
    pickled: bytes
    is_kits_own: bool
    description: Description


def grid(strategy: StrategyLike, /, **options: Iterable[Any]) -> list[Strategy]:
    """`strategy` with every combination of the listed values. In an experiment each parameter gets a column.

    Examples
    --------
    >>> pk.lab.grid("anneal", heat=[0.5, 2])
    [<Strategy anneal:heat=0.5>, <Strategy anneal:heat=2>]
    """
    choices = {name: several(values) for name, values in options.items()}
    for name, values in choices.items():
        if not values:
            raise InputError(f"the grid has no values for {name}")
    return [Strategy(strategy, **dict(zip(choices, row, strict=True))) for row in itertools.product(*choices.values())]


def make_plan(boards: Sources | None, strategies: Strategies | None, seeds: int | Iterable[int], terms: Terms) -> Plan:
    """One job for each board, strategy and seed."""
    budget, numbers, (problem, instances) = Budget(*terms), _seeds(seeds), _instances(boards)
    packed = _each_packed(problem, problem.default_strategies if strategies is None else strategies, budget)
    if len(numbers) * len(packed) * len(instances) > _MAX_RUNS:
        raise InputError(f"an experiment may have at most {_MAX_RUNS:,} runs: give fewer boards, strategies or seeds")
    runs, terms = itertools.product(numbers, instances.items(), packed), (budget.seconds, budget.steps, int(terms[2]))
    extras = {name: "" if is_plain_instance(one) else Survey(one).digest for name, one in instances.items()}
    jobs = [
        job_for(problem, name, instance, strategy, seed, terms, extras[name])
        for seed, (name, instance), strategy in runs
    ]
    return Plan(jobs, {one.label: one.description for one in packed})


def job_for(
    problem: Problem, name: str, instance: Instance, strategy: Packed, seed: int, terms: Terms, extra: str = ""
) -> Job:
    """`name` is the board's label, and `extra` a hash of what a user's subclass adds to its text."""
    key = short_hash(problem.name, instance.suite, instance.digest + extra, strategy.description.digest, seed, terms)
    labels = {
        "puzzle": problem.name,
        "board": name,
        "family": one_line(instance.family or problem.family(instance)),
        "suite": instance.suite,
        "order": problem.size(instance),
        "empty_before": problem.gap(instance),
        "board_hash": instance.digest,
        "strategy": strategy.label,
        "options": strategy.description.options,
        **dict(zip(("seed", "budget_seconds", "budget_steps", "threads"), (seed, *terms), strict=True)),
    }
    return Job(
        key,
        labels,
        (problem.name, PROBLEMS[problem.name]),
        instance,
        strategy.pickled,
        strategy.is_kits_own,
        seed,
        terms,
    )


def packed_for(problem: Problem, given: StrategyLike, budget: Budget) -> Packed:
    strategy = Strategy(given)
    (pickled, survey), solver, base = pack(strategy), solver_for(problem, strategy, budget), strategy.base
    if any("globals" in one.__code__.co_names and one.__module__ == "__main__" for one in survey.functions):
        raise InputError(f"{strategy.name} uses globals(), but a worker gets only those that its code names: name them")
    source, needs = _source_of(survey.functions)
    options = {name: as_data(value) for name, value in strategy.options.items()}
    parameters = list(inspect.signature(solver.function).parameters.values())[3:]
    defaults = {
        one.name: None if one.default is None else as_cell(as_data(one.default))
        for one in parameters
        if one.default is not one.empty
    }
    description = Description(
        kind=kind_of(strategy),
        name=base if isinstance(base, str) else strategy.name,
        options=one_line(shlex.join(strategy.command or ()) or str(strategy).removeprefix(strategy.name)[1:]),
        parameters=repr(options) if literal(repr(options), None) is not None else "",
        digest=survey.digest,
        source=source,
        values={} if strategy.command else defaults | {name: as_cell(value) for name, value in options.items()},
        given=[] if strategy.command else list(options),
        needs=needs,
    )
    is_kits_own = isinstance(base, str) and not problem.strategies[base].peer and not survey.functions
    return Packed(solver.label, pickled, is_kits_own, description)


def kind_of(strategy: Strategy) -> str:
    return "built-in" if isinstance(strategy.base, str) else "program" if strategy.command else "function"


def _source_of(functions: list[FunctionType]) -> tuple[str, list[str]]:
    """The definitions of these functions below their imports, for a colleague to read; and their other globals.

    Those are only named, as a value may be a secret.
    """
    texts, imports, needs = [], set(), set()
    for function in reversed(functions):  # helpers first
        text = _definition_of(function)
        nodes = list(ast.walk(syntax_tree(text)))
        used = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        for name in used.difference(function.__code__.co_varnames).intersection(function.__globals__):
            value = function.__globals__[name]
            if isinstance(value, ModuleType):
                imports.add(f"import {value.__name__}" + (f" as {name}" if name != value.__name__ else ""))
            elif not hasattr(value, "__qualname__"):
                needs.add(f"global {name}")
            elif (module := getattr(value, "__module__", None)) not in (None, function.__module__):
                imports.add(f"from {module} import {name}")
        texts.append(text)
    return "\n\n".join(dict.fromkeys(filter(None, ["\n".join(sorted(imports)), *texts]))), sorted(needs)


def _definition_of(function: FunctionType) -> str:
    """The text of a lambda, or else of the top-level `def` or `class`, in a file or a cell, that holds the function."""
    lines, line = linecache.getlines(function.__code__.co_filename), function.__code__.co_firstlineno
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(syntax_tree("".join(lines))):  # the outer ones first
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                first = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)])
                if first <= line <= (node.end_lineno or first):
                    return ast.unparse(node) if node.col_offset else "".join(lines[first - 1 : node.end_lineno])
            elif isinstance(node, ast.Lambda) and node.lineno == line:
                return ast.unparse(node)
    return ""


def _told_apart(names: list[str], digests: list[str]) -> list[str]:
    """`names`, with a bit of its hash after each that is not the only one of its spelling."""
    names = [one_line(name) for name in names]
    counts = Counter(names)
    length = next(n for n in itertools.count(4) if len({digest[:n] for digest in digests}) == len(digests))
    return [name if counts[name] == 1 else f"{name}#{d[:length]}" for name, d in zip(names, digests, strict=True)]


def _seeds(seeds: int | Iterable[int]) -> list[int]:
    if not isinstance(seeds, Iterable) or isinstance(seeds, str):
        return list(range(whole_number("seeds", seeds, 1, _MAX_RUNS)))
    numbers = sorted({whole_number("a seed", seed, 0, _MAX_SEED) for seed in itertools.islice(seeds, _MAX_RUNS + 1)})
    if not numbers:
        raise InputError("there are no seeds: give a count, or a list of them")
    return numbers


def _each_packed(problem: Problem, strategies: Strategies, budget: Budget) -> list[Packed]:
    """Each strategy once, under a label of its own. Programs of one name go by their arguments."""
    each = (packed_for(problem, given, budget) for given in flattened(strategies))
    unique = {packed.description.digest: packed for packed in each}
    if not unique:
        raise InputError("there are no strategies to compare")
    counts = Counter(packed.label for packed in unique.values())
    names = [
        " ".join([label, *shlex.split(kept.options)[1:]]) if kept.kind == "program" and counts[label] > 1 else label
        for label, _, _, kept in unique.values()
    ]
    labels = _told_apart(names, list(unique))
    return [packed._replace(label=label) for packed, label in zip(unique.values(), labels, strict=True)]


def _instances(boards: Sources | None) -> tuple[Problem, dict[str, Instance]]:
    """The instances by their labels. A testcase is known as one, whichever file it came from."""
    items, _ = gather(boards, strict=True)
    examples = {problem_of(item).name: item.name for item in items}
    if len(examples) > 1:
        kinds = " and ".join(f"{name} is a {kind} puzzle" for kind, name in examples.items())
        raise InputError(f"an experiment cannot mix puzzles, but {kinds}: compare each kind by itself")
    unique: dict[str, Instance] = {}
    for instance in map(identified, items):
        unique.setdefault(short_hash(instance.suite, instance.digest), instance)
    several_suites = len({one.suite for one in unique.values()} - {""}) > 1
    names = [f"{one.suite}/{one.name}" if several_suites and one.suite else one.name for one in unique.values()]
    return problem_of(items[0]), dict(zip(_told_apart(names, list(unique)), unique.values(), strict=True))

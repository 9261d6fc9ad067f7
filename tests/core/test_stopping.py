"""However a caller ends, the best so far is kept if it can be, and nothing is left running."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import puzzlekit as pk
from tests.lab.racers import wait_for
from tests.lab.stores import CLUES, answer
from tests.lab.test_compare import have_ended

PRELUDE = f"""
import ctypes, os, pathlib, sys, time, puzzlekit as pk
CLUES, ANSWER = {CLUES.cells.tolist()}, {answer(7).cells.tolist()}

def announce():
    pathlib.Path("pid.new").write_text(str(os.getpid()))
    os.rename("pid.new", "pid")

def dawdle(clues, rng, budget):
    yield ANSWER
    announce()
    time.sleep(600)

def hold_the_gil(clues, rng, budget):
    announce()
    ctypes.PyDLL(None).sleep(600)
"""


def stopped(code, number, *arguments):
    """Run `code` until its strategy has started, and then send it a signal."""
    restore = lambda: [signal.signal(one, signal.SIG_DFL) for one in (signal.SIGINT, signal.SIGHUP)]  # noqa: E731
    command = [sys.executable, "-c", PRELUDE + code, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=restore, process_group=0) as process:
        try:
            wait_for(lambda: Path("pid").exists() or process.poll() is not None)
        finally:
            os.kill(process.pid, number) if number == signal.SIGKILL else os.killpg(process.pid, number)
        return process.communicate(timeout=120)[1], process.returncode


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stores_the_best_so_far(number):
    stopped("pk.lab.solve(CLUES, dawdle, seconds=600)", number)
    assert pk.lab.Store().best(CLUES) == answer(7)


def test_the_exit_status_names_the_signal():
    Path("small.in").write_text(CLUES.as_input())
    Path("wait.py").write_text(PRELUDE + "announce(); time.sleep(600)")
    arguments = ["solve", "small.in", "--program", f"{sys.executable} wait.py", "--seconds", "600"]
    err, status = stopped("from puzzlekit.cli import main; main()", signal.SIGTERM, *arguments)
    assert status == 143 and "The best so far is saved" in err and have_ended(Path("pid"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_experiment_stores_its_runs_in_progress_and_names_them_as_missing(number):
    err, _ = stopped("pk.compare(CLUES, [lambda c, *_: c, dawdle], seconds=600, seeds=2, jobs=1, name='cut')", number)
    assert pk.lab.Store().best(CLUES) == answer(7) and "3 runs are missing: dawdle on board, seed 0" in err
    assert pk.lab.load("cut").missing[["strategy", "seed"]].to_numpy().tolist() == [
        ["dawdle", 0],
        ["<lambda>", 1],
        ["dawdle", 1],
    ]
    assert "3 runs are missing" in repr(pk.lab.load("cut"))
    wait_for(lambda: have_ended(Path("pid")))


@pytest.mark.parametrize(
    "call",
    [
        "pk.compare(CLUES, hold_the_gil, steps=9, seeds=1)",
        "pk.sudoku.solve(CLUES, pk.sudoku.Strategy.program([sys.executable, 'wait.py']), seconds=600)",
    ],
    ids=["a worker that holds the GIL", "a program"],
)
def test_nothing_outlives_a_caller_that_is_killed(call):
    Path("wait.py").write_text(PRELUDE + "announce(); time.sleep(600)")
    stopped(call, signal.SIGKILL)
    wait_for(lambda: have_ended(Path("pid")))

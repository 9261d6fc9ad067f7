"""The `puzzlekit` command: argument parsing and printing, nothing else."""

from puzzlekit.cli._app import main

__all__ = ["main"]

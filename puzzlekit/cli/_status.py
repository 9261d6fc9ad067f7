"""Exit statuses."""

from enum import IntEnum


class Status(IntEnum):
    DONE = 0
    BROKEN_RULE = 1  # or a submission that lacks a case
    BAD_INPUT = 2
    UNDECIDED = 3
    INTERRUPTED = 130

"""Standard input and output, kept for the protocol alone."""

from __future__ import annotations

import os
import sys


def take_pipes() -> tuple[int, int]:
    """Moves the protocol to private descriptors, out of the reach of `print`, C libraries and child processes."""
    reading, writing = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return reading, writing


def write_all(descriptor: int, unsent: bytes) -> None:
    while unsent:
        unsent = unsent[os.write(descriptor, unsent) :]

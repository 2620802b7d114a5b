"""JSON lines on standard input and output, for a bot that fairply launched."""

from __future__ import annotations

import contextlib
import os
import sys

from ._table import Table
from ._wire import Message, encode


def play_on_stdio(hello: Message, table: Table) -> None:
    """Plays until the input ends."""
    reading, writing = _take_the_pipes()

    def send(text: str) -> None:
        unsent = text.encode() + b"\n"
        # A launcher that has gone shows as the end of the input.
        with contextlib.suppress(OSError):
            while unsent:
                unsent = unsent[os.write(writing, unsent) :]

    table.connect(send)
    # The program may have left a line unfinished while it loaded.
    send("\n" + encode(hello))
    with open(reading, "rb") as lines:
        for line in filter(bytes.strip, lines):
            table.handle(line)
    # A turn that was piped in is answered, although the input ended straight after it.
    table.wait_for_answers()


def _take_the_pipes() -> tuple[int, int]:
    """Moves the protocol to private descriptors, out of the reach of `print`, C libraries and child processes."""
    reading, writing = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return reading, writing

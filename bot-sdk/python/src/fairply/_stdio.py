"""JSON lines on standard input and output, for a bot that fairply launched."""

from __future__ import annotations

import contextlib
import os
import sys

from ._active_games import ActiveGames
from ._wire import Message, encode


def play_on_stdio(hello: Message, games: ActiveGames) -> None:
    """Plays until the input ends."""
    reading, writing = _move_pipes()

    def send(text: str) -> None:
        unsent = text.encode() + b"\n"
        # A launcher that has gone shows as the end of the input.
        with contextlib.suppress(OSError):
            while unsent:
                unsent = unsent[os.write(writing, unsent) :]

    games.connect(send)
    # The program may have left a line unfinished while it loaded.
    send("\n" + encode(hello))
    with open(reading, "rb") as lines:
        for line in filter(bytes.strip, lines):
            games.handle(line)
    # A turn that was piped in is answered, although the input ended straight after it.
    games.wait_for_answers()


def _move_pipes() -> tuple[int, int]:
    """Moves the protocol to private descriptors, out of the reach of `print`, C libraries and child processes."""
    reading, writing = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return reading, writing

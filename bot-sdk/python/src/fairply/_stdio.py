"""JSON lines on standard input and output, for a bot that fairply launched."""

from __future__ import annotations

import contextlib

from ._active_games import ActiveGames
from ._pipes import take_pipes, write_all
from ._wire import Message, encode


def play_on_stdio(hello: Message, games: ActiveGames) -> None:
    """Plays until the input ends."""
    reading, writing = take_pipes()

    def send(text: str) -> None:
        # A launcher that has gone shows as the end of the input.
        with contextlib.suppress(OSError):
            write_all(writing, text.encode() + b"\n")

    games.connect(send)
    # The program may have left a line unfinished while it loaded.
    send("\n" + encode(hello))
    with open(reading, "rb") as lines:
        for line in filter(bytes.strip, lines):
            games.handle(line)
    # A turn that was piped in is answered, although the input ended straight after it.
    games.wait_for_answers()

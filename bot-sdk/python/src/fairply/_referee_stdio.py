"""A referee's main loop, on standard input and output."""

from __future__ import annotations

import contextlib
import os
import sys
import time
from collections.abc import Iterator

from ._errors import SettingsError
from ._game import Game
from ._pipes import take_pipes, write_all
from ._referee_games import RefereeGames
from ._referee_hello import hello_of
from ._referee_json import line_of
from ._wire import notice

DEFAULT_SLOTS = 1024
#: Answers are written together to save system calls. After so many seconds they wait for no further one.
_MAX_BATCH_SECONDS = 0.002
_READ_BYTES = 1 << 16


def run(game: type[Game], *, slots: int = DEFAULT_SLOTS) -> None:
    """Referees up to `slots` games at once as a program's main job, until the input ends.

    A class that is not a whole game ends the program with one line and status 1.
    """
    try:
        hello = hello_of(game, slots)
    except SettingsError as error:
        sys.exit(f"error: {error}")
    if os.isatty(0):
        notice("this is a referee, which waits for an arbiter; give its command to `fairply check --referee`")
    reading, writing = take_pipes()
    games = RefereeGames(game)
    with contextlib.suppress(BrokenPipeError, KeyboardInterrupt):
        # The program may have left a line unfinished while it loaded.
        write_all(writing, b"\n" + line_of(hello))
        for lines in _batches(reading):
            _answer_batch(games, lines, writing)


def _batches(reading: int) -> Iterator[list[bytes]]:
    """The whole lines that each read brings."""
    unfinished = b""
    while chunk := os.read(reading, _READ_BYTES):
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        yield lines
    yield [unfinished]


def _answer_batch(games: RefereeGames, lines: list[bytes], writing: int) -> None:
    answers: list[bytes] = []
    write_at = time.perf_counter() + _MAX_BATCH_SECONDS
    for line in filter(bytes.strip, lines):
        answers.append(games.answer(line))
        if time.perf_counter() >= write_at:
            write_all(writing, b"".join(answers))
            answers.clear()
            write_at = time.perf_counter() + _MAX_BATCH_SECONDS
    write_all(writing, b"".join(answers))

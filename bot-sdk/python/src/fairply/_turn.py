"""What a bot knows about the move that it is asked for."""

from __future__ import annotations

import importlib
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Union

from ._known_moves import KnownMoves
from ._wire import Message, decode

if TYPE_CHECKING:
    from fairply_rules import Position, Sokoban


@dataclass(frozen=True)
class Clock:
    """A time control, in seconds: a limit for each move, or a bank with an increment."""

    #: The limit for each move, or the bank at the start.
    initial: float
    #: What each move adds to the bank. It is `None` if there is no bank.
    increment: float | None = None
    #: After every so many of the bot's moves, `initial` is added to the bank. It is `None` if that never happens.
    moves: int | None = None


class Turn:
    """A position, the time for one move, and a place for what the bot wants stored with the move.

    The SDK makes one for each call of the bot. To make one yourself, use `from_json`.
    """

    def __init__(
        self, message: Message, start: Message, known: KnownMoves, name: str, memory: dict[str, Any], read_at: float
    ) -> None:
        #: The game's id, which `fairply show` takes.
        self.game_id: str = message["game_id"]
        #: The game's canonical spec, such as `nim:misere=true`.
        self.game: str = message["game"]
        #: The game's own description of the position.
        self.state: Any = message["state"]
        #: The legal moves. It is empty in Sokoban, and in a game whose moves are free text.
        self.legal: list[str] = message.get("legal") or []
        #: The move that led here.
        self.last_move: str | None = message.get("last_move")
        #: The seat and the move of each ply since the bot's last turn, or else since the game was announced to it.
        self.new_moves: list[tuple[int, str]] = known.read_turn(message)
        #: The moves so far, the opening included. It is empty in a game with hidden information.
        self.moves: list[str] = list(known.moves)
        #: The number of plies played so far.
        self.ply: int = message["ply"]
        #: The bot's seat, counted from 0.
        self.seat: int = message["seat"]
        #: The name of the next seat's player, if there is another seat.
        self.opponent: str | None = start.get("opponent") or None
        is_alone = self.opponent is None and message.get("opponent_time_ms") is None
        #: The number of seats.
        self.seats: int = start.get("seats") or (1 if is_alone else 2)
        #: Each seat's player. A name that is not known is empty.
        self.players: list[str] = list(
            start.get("players") or (name if seat == self.seat else self.opponent or "" for seat in range(self.seats))
        )
        #: A number for repeatable randomness. It is the same in every turn of a game.
        self.seed: int = start.get("seed", 0)
        #: The most seconds that this move may take. Under a bank they have to last for the rest of the game.
        self.time: float = message["time_ms"] / 1000
        #: The most seconds that the opponent's next move may take, if there is an opponent.
        self.opponent_time: float | None = _seconds(message.get("opponent_time_ms"))
        clock = start.get("clock", {})
        #: The time control.
        self.clock = Clock(
            _seconds(clock.get("initial_ms")) or self.time, _seconds(clock.get("increment_ms")), clock.get("moves")
        )
        #: Under a clock with `moves`, how many moves `time` has to last for, this one included.
        self.moves_to_go: int | None = message.get("moves_to_go")
        #: The position that `moves` are played from, unless it is the game's own. In chess it is a FEN.
        self.start: str | None = start.get("start")
        #: The settings to play this game with, from `--engine option.NAME=...` or `fairply tune`.
        self.options: dict[str, Any] = dict(start.get("options") or {})
        #: Stored with the move: set `depth`, `score`, `nodes`, `note` or any other field.
        self.info: dict[str, Any] = {}
        #: The bot's own. It is empty at a game's first turn, and is kept until the game is over.
        self.memory = memory
        self._deadline = read_at + self.time

    @classmethod
    def from_json(cls, text: str | bytes) -> Turn:
        """Reads a `turn` message, after its `game_start` or alone, to call a bot from a test or a debugger."""
        if isinstance(text, bytes):
            # Windows PowerShell saves a command's output as UTF-16.
            text = text.decode(json.detect_encoding(text))
        rest, messages = text.lstrip("\ufeff"), {}
        while rest := rest.lstrip():
            _, end = json.JSONDecoder().raw_decode(rest)
            message, rest = decode(rest[:end]), rest[end:]
            messages[message["type"]] = message
        if "turn" not in messages:
            raise ValueError("there is no `turn` message; `fairply show GAME_ID --turn PLY` prints one")
        start = messages.get("game_start", {})
        return cls(messages["turn"], start, KnownMoves(start.get("moves", ())), "", {}, time.perf_counter())

    def time_left(self) -> float:
        """The seconds left for this move, or 0 once they have passed or the game is over. Answer a little earlier."""
        return max(0.0, self._deadline - time.perf_counter())

    def position(self) -> Position:
        """A new copy of the position of a built-in game, to search from. It needs the package `fairply-rules`."""
        if len(self.moves) != self.ply:
            remedy = "send game_start first, as `fairply show` does with --with-start"
            raise ValueError(f"the moves before ply {self.ply} are not known; {remedy}")
        # An earlier `fairply-rules` takes no start, and has no game that needs one.
        start = () if self.start is None else (self.start,)
        position: Position = _rules().Position(self.game, self.moves, *start)
        return position

    def level(self) -> Sokoban:
        """A new copy of the Sokoban level, to search from. It needs the package `fairply-rules`."""
        if "level" not in self.state:
            raise ValueError(f"{self.game} has no level; use position()")
        level: Sokoban = _rules().Sokoban(self.state["level"])
        return level

    def __repr__(self) -> str:
        return f"<Turn at ply {self.ply} of {self.game}, seat {self.seat}: {self.state}>"


#: A function that chooses a move. A Sokoban solver returns the whole solution, or `None` to give the level up.
Bot = Callable[[Turn], Union[str, int, None]]


def _seconds(milliseconds: int | None) -> float | None:
    return None if milliseconds is None else milliseconds / 1000


def _rules() -> ModuleType:
    try:
        return importlib.import_module("fairply_rules")
    except ModuleNotFoundError:
        remedy = f"with the Python at {sys.executable}, `pip install` fairply's wheel or its bot-sdk/python/rules"
        raise ModuleNotFoundError(f"the package fairply-rules is missing; {remedy}", name="fairply_rules") from None

"""The moves of one game, as far as a bot has been told them."""

from __future__ import annotations

from collections.abc import Iterable

from ._wire import Message


class KnownMoves:
    def __init__(self, at_start: Iterable[str] = ()) -> None:
        self.moves = list(at_start)
        #: How many of `moves` came before or with the last turn. One more may be the bot's answer to it.
        self._told = len(self.moves)

    def record(self, ply: int, played: str | None) -> None:
        if played is not None and len(self.moves) == ply:
            self.moves.append(played)

    def read_turn(self, turn: Message) -> list[tuple[int, str]]:
        """Adds the moves that `turn` brings, and gives those since the last turn with their seats."""
        if turn.get("new_moves") is None:
            # A built-in game names only the last move, and its two seats take turns.
            self.record(turn["ply"] - 1, turn.get("last_move"))
            new = [(ply % 2, move) for ply, move in enumerate(self.moves[self._told :], self._told)]
        else:
            new = [(entry["seat"], entry["move"]) for entry in turn["new_moves"]]
            self.moves[self._told :] = [move for _, move in new]
        self._told = len(self.moves)
        return new

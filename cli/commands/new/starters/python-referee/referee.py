"""Chomp. A move such as `c2` eats the part of a chocolate bar whose bottom left corner is that square.

The square `a1` is poisoned, and the seat that has nothing else left to eat loses.
"""

from __future__ import annotations

from collections.abc import Mapping
from string import ascii_lowercase

from fairply.referee import Frame, Game, OptionError, Setup, run


class Chomp(Game):
    name = "starter"
    version = "1"
    options = {"width": 7, "height": 5}

    def __init__(self, setup: Setup) -> None:
        self.width: int = setup.options["width"]
        height: int = setup.options["height"]
        if not (2 <= self.width <= 26 and 2 <= height <= 26):
            raise OptionError(f"a bar cannot be {self.width} by {height}; use a width and a height from 2 to 26")
        #: The squares left in each row, from the bottom.
        self.rows = [self.width] * height
        self.seat = 0

    def to_move(self) -> list[int]:
        """The seats that move now. The game is over when there is none."""
        return [self.seat] if sum(self.rows) > 1 else []

    def state(self, seat: int) -> object:
        """What the bot in `seat` is shown."""
        return {"rows": list(self.rows)}

    def legal(self, seat: int) -> list[str]:
        """The moves that `seat` may play. fairply refuses any other."""
        squares = [f"{file}{rank}" for rank, length in enumerate(self.rows, 1) for file in ascii_lowercase[:length]]
        return [square for square in squares if square != "a1"]

    def play(self, moves: Mapping[int, str]) -> None:
        """Plays the move of each seat in `to_move`."""
        move = moves[self.seat]
        column, first_row = ascii_lowercase.index(move[0]), int(move[1:]) - 1
        for row in range(first_row, len(self.rows)):
            self.rows[row] = min(self.rows[row], column)
        self.seat = 1 - self.seat

    def scores(self) -> list[int]:
        """Each seat's score at the end. Higher is better."""
        return [0, 1] if self.seat == 0 else [1, 0]

    def detail(self) -> str:
        return f"Seat {self.seat} is left with the poisoned square."

    def frame(self) -> Frame:
        """What a spectator sees."""
        board = [("#" * length).ljust(self.width, ".") for length in reversed(self.rows)]
        return {"board": [*board[:-1], "x" + board[-1][1:]]}


if __name__ == "__main__":
    run(Chomp)

"""Nim as a referee, with the options, the notation, the order of moves and the results of the built-in game."""

from __future__ import annotations

from collections.abc import Mapping

from fairply.referee import Game, OptionError, Setup, run


class Nim(Game):
    name = "pynim"
    options = {"heaps": "3-4-5", "misere": False}

    def __init__(self, setup: Setup) -> None:
        text = setup.options["heaps"]
        self.heaps = [int(size) if size.isascii() and size.isdigit() else 0 for size in text.split("-")]
        if 0 in self.heaps or len(self.heaps) > 256 or sum(self.heaps) > 10_000:
            allowed = "1 to 256 heaps of at least 1 object and at most 10000 in all, written 3-4-5"
            raise OptionError(f"pynim does not allow `heaps={text}`; use {allowed}")
        self.misere: bool = setup.options["misere"]
        self.seat = 0

    def to_move(self) -> list[int]:
        return [self.seat] if any(self.heaps) else []

    def state(self, seat: int) -> object:
        return {"heaps": list(self.heaps)}

    def legal(self, seat: int) -> list[str]:
        return [f"{heap}:{count}" for heap, size in enumerate(self.heaps) for count in range(1, size + 1)]

    def play(self, moves: Mapping[int, str]) -> None:
        heap, count = map(int, moves[self.seat].split(":"))
        self.heaps[heap] -= count
        self.seat = 1 - self.seat

    def scores(self) -> list[int]:
        winner = self.seat if self.misere else 1 - self.seat
        return [1 - winner, winner]

    def detail(self) -> str:
        return f"Seat {1 - self.seat} took the last object{', which loses' if self.misere else ''}."


if __name__ == "__main__":
    run(Nim)

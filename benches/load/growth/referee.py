"""A game of any length, with a frame for each ply."""

from __future__ import annotations

from collections.abc import Mapping

from fairply.referee import Frame, Game, Setup, run


class Count(Game):
    name = "count"
    options = {"plies": 10}

    def __init__(self, setup: Setup) -> None:
        self.left: int = setup.options["plies"]

    def to_move(self) -> list[int]:
        return [self.left % 2] if self.left else []

    def state(self, seat: int) -> object:
        return self.left

    def legal(self, seat: int) -> list[str]:
        return ["a", "b"]

    def play(self, moves: Mapping[int, str]) -> None:
        self.left -= 1

    def frame(self) -> Frame:
        return {"text": f"{self.left} left"}

    def scores(self) -> list[int]:
        return [1, 0]


if __name__ == "__main__":
    run(Count)

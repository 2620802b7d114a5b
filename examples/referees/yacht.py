"""Yacht, a game of five dice for one seat.

Each of twelve rounds starts with a roll. Up to twice, the seat may roll some dice again: `roll:126` rolls a 1, a 2 and
a 6. It then fills one of the open boxes, as in `fill:sixes`. The score is the sum of the boxes.

    ones to sixes    the sum of the dice that show that number
    full-house       three of one number and two of another: the sum of all five
    four-of-a-kind   at least four of one number: the sum of those four
    little-straight  1 to 5: 30
    big-straight     2 to 6: 30
    choice           the sum of all five
    yacht            five of one number: 50

Try it with: fairply run --referee "python3 yacht.py" --bot random --bot ./mine --count 200
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations

from fairply.referee import Frame, Game, Setup, run

NUMBERS = ("ones", "twos", "threes", "fours", "fives", "sixes")
BOXES = (*NUMBERS, "full-house", "four-of-a-kind", "little-straight", "big-straight", "choice", "yacht")


def points(box: str, dice: list[int]) -> int:
    """What five sorted dice are worth in `box`."""
    if box in NUMBERS:
        return sum(die for die in dice if die == NUMBERS.index(box) + 1)
    counts = sorted(map(dice.count, set(dice)))
    return {
        "full-house": sum(dice) if counts == [2, 3] else 0,
        "four-of-a-kind": 4 * dice[2] if counts[-1] >= 4 else 0,
        "little-straight": 30 if dice == [1, 2, 3, 4, 5] else 0,
        "big-straight": 30 if dice == [2, 3, 4, 5, 6] else 0,
        "choice": sum(dice),
        "yacht": 50 if counts == [5] else 0,
    }[box]


class Yacht(Game):
    name = "yacht"
    seats = (1,)
    chance = True
    rank_by = "score"
    worst_score = 0

    def __init__(self, setup: Setup) -> None:
        self.secret = setup.secret
        self.filled: dict[str, int] = {}
        self.start_round()

    def start_round(self) -> None:
        # Every round draws all three rolls, so that bots with the same secret get the same dice whatever they do.
        first, *self.rolls = [self.secret.choices(range(1, 7), k=5) for _ in range(3)]
        self.dice = sorted(first)

    def to_move(self) -> list[int]:
        return [0] if len(self.filled) < len(BOXES) else []

    def offers(self) -> dict[str, int]:
        return {box: points(box, self.dice) for box in BOXES if box not in self.filled}

    def state(self, seat: int) -> object:
        return {"dice": self.dice, "rolls_left": len(self.rolls), "open": self.offers(), "filled": dict(self.filled)}

    def legal(self, seat: int) -> list[str]:
        faces = "".join(map(str, self.dice)) if self.rolls else ""
        rolls = {"roll:" + "".join(chosen) for count in range(1, 6) for chosen in combinations(faces, count)}
        return [f"fill:{box}" for box in BOXES if box not in self.filled] + sorted(rolls)

    def play(self, moves: Mapping[int, str]) -> None:
        action, what = moves[0].split(":")
        if action == "roll":
            kept = list(self.dice)
            for face in what:
                kept.remove(int(face))
            self.dice = sorted(kept + self.rolls.pop(0)[: len(what)])
        else:
            self.filled[what] = points(what, self.dice)
            if self.to_move():
                self.start_round()

    def scores(self) -> list[int]:
        return [sum(self.filled.values())]

    def detail(self) -> str:
        return f"The boxes add up to {self.scores()[0]}."

    def frame(self) -> Frame:
        rows = [f"{box:16}{self.filled.get(box, '-'):>3}" for box in BOXES] + [f"{'total':16}{self.scores()[0]:3}"]
        dice = f"dice {' '.join(map(str, self.dice))}, rolls left {len(self.rolls)}"
        return {"text": "\n".join([*rows, "", dice] if self.to_move() else rows)}


if __name__ == "__main__":
    run(Yacht)

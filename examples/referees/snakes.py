"""Snakes: two to four snakes move at the same time on a square grid.

A move is `up`, `right`, `down` or `left`. A snake that reaches food grows by one cell, and new food appears at random.
A snake dies if its head leaves the grid or ends on a body, or meets the head of a snake that is at least as long.
The game ends when at most one snake is left, or after `rounds` rounds. Snakes are placed by how long they lived, and
the survivors by their length.

In the state a cell is `[x, y]`, from the top left. `snakes` has each seat's cells, head first, and none for the dead.

Try it with: fairply run --referee "python3 snakes.py" --bot "python3 snakes_bot.py" --bot random
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from fairply.referee import Frame, Game, OptionError, Setup, run

Cell = tuple[int, int]

STEPS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7")


class Snakes(Game):
    name = "snakes"
    seats = (4, 2, 3)
    options = {"size": 11, "rounds": 200}
    chance = True

    def __init__(self, setup: Setup) -> None:
        self.size: int = setup.options["size"]
        self.rounds: int = setup.options["rounds"]
        if not 7 <= self.size <= 25:
            raise OptionError(f"snakes does not allow `size={self.size}`; use a whole number from 7 to 25")
        if not 1 <= self.rounds <= 2000:
            raise OptionError(f"snakes does not allow `rounds={self.rounds}`; use a whole number from 1 to 2000")
        # Each snake starts near a corner, a quarter turn from the last. Two snakes take opposite corners.
        corners = [[(3, 1), (2, 1), (1, 1)]]
        for _ in range(3):
            corners.append([(self.size - 1 - y, x) for x, y in corners[-1]])
        self.snakes = corners[::2] if setup.seats == 2 else corners[: setup.seats]
        self.round = 0
        #: The number of rounds that each snake has survived.
        self.ages = [0] * setup.seats
        self.food = setup.seed.sample(self.free_cells([]), setup.seats)
        self.dice = setup.secret

    @classmethod
    def from_state(cls, state: Mapping[str, Any], secret: int | None = None) -> Snakes:
        """The game that a bot was shown. Where later food appears is a guess, which `secret` seeds."""
        options = {key: state[key] for key in cls.options}
        game = cls.start(seats=len(state["snakes"]), options=options, secret=secret)
        game.round, game.ages = state["round"], list(state["ages"])
        game.snakes = [[(x, y) for x, y in snake] for snake in state["snakes"]]
        game.food = [(x, y) for x, y in state["food"]]
        return game

    def alive(self) -> list[int]:
        return [seat for seat, snake in enumerate(self.snakes) if snake]

    def to_move(self) -> list[int]:
        alive = self.alive()
        return alive if len(alive) > 1 and self.round < self.rounds else []

    def state(self, seat: int) -> dict[str, Any]:
        progress = {"size": self.size, "rounds": self.rounds, "round": self.round}
        return {**progress, "ages": list(self.ages), "snakes": list(self.snakes), "food": list(self.food)}

    def target(self, seat: int, move: str) -> Cell:
        (x, y), (dx, dy) = self.snakes[seat][0], STEPS[move]
        return x + dx, y + dy

    def is_inside(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.size and 0 <= cell[1] < self.size

    def legal(self, seat: int) -> list[str]:
        """Every move but that into the snake's own neck."""
        return [move for move in STEPS if self.target(seat, move) != self.snakes[seat][1]]

    def default(self, seat: int) -> str:
        """A snake that has forfeited goes straight on."""
        (x, y), (neck_x, neck_y) = self.snakes[seat][:2]
        return next(move for move, step in STEPS.items() if step == (x - neck_x, y - neck_y))

    def play(self, moves: Mapping[int, str]) -> None:
        for seat, move in moves.items():
            head, snake = self.target(seat, move), self.snakes[seat]
            self.snakes[seat] = [head, *(snake if head in self.food else snake[:-1])]
        bodies = {cell for snake in self.snakes for cell in snake[1:]}
        self.snakes = [snake if snake and self.survives(snake, bodies) else [] for snake in self.snakes]
        self.round += 1
        for seat in self.alive():
            self.ages[seat] = self.round
            if self.snakes[seat][0] in self.food:
                self.replace_food(self.snakes[seat][0])

    def survives(self, snake: list[Cell], bodies: set[Cell]) -> bool:
        rivals = [other for other in self.snakes if other and other is not snake and other[0] == snake[0]]
        return self.is_inside(snake[0]) and snake[0] not in bodies and all(len(other) < len(snake) for other in rivals)

    def replace_food(self, eaten: Cell) -> None:
        self.food.remove(eaten)
        if free := self.free_cells(self.food):
            self.food.append(self.dice.choice(free))

    def free_cells(self, food: list[Cell]) -> list[Cell]:
        taken = set(food).union(*self.snakes)
        return [(x, y) for y in range(self.size) for x in range(self.size) if (x, y) not in taken]

    def scores(self) -> list[int]:
        return [age + len(snake) for age, snake in zip(self.ages, self.snakes)]

    def detail(self) -> str:
        alive = self.alive()
        if len(alive) > 1:
            return f"{len(alive)} snakes survived round {self.round}, and are placed by length."
        return f"Seat {alive[0]} was the last snake alive." if alive else f"The last snakes died in round {self.round}."

    def frame(self) -> Frame:
        return {"board": self.board(), "svg": self.svg()}

    def board(self) -> list[str]:
        """Seat 0 is `a` with the head `A`, seat 1 is `b`, and so on. Food is `*`."""
        rows = [["."] * self.size for _ in range(self.size)]
        for x, y in self.food:
            rows[y][x] = "*"
        for letter, snake in zip("abcd", self.snakes):
            for index, (x, y) in enumerate(snake):
                rows[y][x] = letter if index else letter.upper()
        return ["".join(row) for row in rows]

    def svg(self) -> str:
        area = f'x="-.5" y="-.5" width="{self.size}" height="{self.size}"'
        shapes = [f'<rect {area} fill="#1d2330"/>']
        shapes += [f'<circle cx="{x}" cy="{y}" r=".22" fill="#f0e442"/>' for x, y in self.food]
        for seat in self.alive():
            (x, y), colour = self.snakes[seat][0], COLOURS[seat]
            points = " ".join([f"{x},{y}" for x, y in self.snakes[seat]])
            shapes.append(f'<polyline points="{points}" fill="none" stroke="{colour}"/>')
            shapes.append(f'<circle cx="{x}" cy="{y}" r=".45" fill="{colour}"/>')
            shapes.append(f'<text x="{x}" y="{y}" dy=".21">{seat}</text>')
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-.5 -.5 {self.size} {self.size}" '
            'width="440" height="440" stroke-width=".6" stroke-linecap="round" stroke-linejoin="round" '
            f'font-family="sans-serif" font-size=".6" text-anchor="middle">{"".join(shapes)}</svg>'
        )


if __name__ == "__main__":
    run(Snakes)

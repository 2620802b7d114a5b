"""Write a game of your own for the fairply match server.

A game is a subclass of `Game`, and `run` makes it a referee for `fairply run --referee "python3 race.py"`:

    from fairply.referee import Game, run

    class Race(Game):
        name = "race"

        def __init__(self, setup):
            self.total, self.seat = 0, 0

        def to_move(self):
            return [self.seat] if self.total < 21 else []

        def state(self, seat):
            return {"total": self.total}

        def legal(self, seat):
            return ["1", "2", "3"]

        def play(self, moves):
            self.total += int(moves[self.seat])
            self.seat = 1 - self.seat

        def scores(self):
            return [0, 1] if self.seat == 0 else [1, 0]

    if __name__ == "__main__":
        run(Race)
"""

from ._game import Frame, Game, OptionError, Setup
from ._referee_stdio import run

__all__ = ["Frame", "Game", "OptionError", "Setup", "run"]

"""A bot for `snakes.py`, which imports the referee's class to play each of its moves out a few times.

Try it with: fairply run --referee "python3 snakes.py" --bot "python3 snakes_bot.py" --bot random
"""

from __future__ import annotations

import random

import fairply

from snakes import Snakes

PLAYOUTS = 8
DEPTH = 6
#: The seconds that are kept back for sending the move.
RESERVE = 0.03


def careful_move(game: Snakes, seat: int, dice: random.Random) -> str:
    """A random move, into a free cell if there is one."""
    legal = game.legal(seat)
    cells = {move: game.target(seat, move) for move in legal}
    safe = [move for move in legal if game.is_inside(cells[move]) and all(cells[move] not in s for s in game.snakes)]
    return dice.choice(safe or legal)


def play_out(game: Snakes, seat: int, first_move: str, dice: random.Random) -> int:
    """The seat's score a few rounds after `first_move`."""
    game.play({**{other: careful_move(game, other, dice) for other in game.to_move()}, seat: first_move})
    for _ in range(DEPTH):
        if seat not in game.to_move():
            break
        game.play({other: careful_move(game, other, dice) for other in game.to_move()})
    return game.scores()[seat]


def choose(turn: fairply.Turn) -> str:
    dice = random.Random(turn.seed + turn.ply)
    game = Snakes.from_state(turn.state, secret=dice.getrandbits(32))
    totals = dict.fromkeys(turn.legal, 0)
    for _ in range(PLAYOUTS):
        for move in totals:
            totals[move] += play_out(game.copy(), turn.seat, move, dice)
        if turn.time_left() < RESERVE:
            break
    return max(totals, key=lambda move: totals[move])


if __name__ == "__main__":
    fairply.run(choose, name="playouts", games=["snakes"])

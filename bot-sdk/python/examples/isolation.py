"""Iterative-deepening alpha-beta for Isolation. It needs the package `fairply-rules`.

Try it with: fairply run --game isolation --bot "python3 isolation.py" --bot ab3
"""

from __future__ import annotations

import fairply
from fairply_rules import Position

#: The score of a won position. An evaluation is always smaller.
WIN = 1000
#: The seconds that are kept back for sending the move.
RESERVE = 0.03


class OutOfTime(Exception):
    pass


class Search:
    def __init__(self, turn: fairply.Turn) -> None:
        self.turn = turn
        self.nodes = 0
        #: The best move that an earlier, shallower search found in each position. Trying it first prunes the most.
        self.best: dict[int, str] = {}
        # A bank has to last for the whole game.
        spend = turn.time if turn.clock.increment is None else turn.time / 10 + turn.clock.increment
        self.stop_with = max(turn.time - spend, min(RESERVE, turn.time / 2))

    def negamax(self, position: Position, depth: int, alpha: int, beta: int) -> int:
        """The worth of `position` to the seat to move, if that lies between `alpha` and `beta`."""
        self.nodes += 1
        if self.turn.time_left() <= self.stop_with:
            raise OutOfTime
        value = position.value(position.to_move)
        if value is not None:
            return value * WIN
        moves = position.legal()
        if depth == 0:
            # Our moves less the opponent's, which hardly depend on the move that we make.
            return len(moves) - len(position.after(moves[0]).legal())
        key = position.key()
        if key in self.best:
            moves.remove(self.best[key])
            moves.insert(0, self.best[key])
        for move in moves:
            score = -self.negamax(position.after(move), depth - 1, -beta, -alpha)
            if score > alpha:
                alpha, self.best[key] = score, move
                if alpha >= beta:
                    break
        return alpha


def choose(turn: fairply.Turn) -> str:
    position, search = turn.position(), Search(turn)
    depth, score = 0, 0
    # `fairply lab depth` asks for each depth in turn.
    deepest = turn.options.get("depth", "".join(turn.state["board"]).count("."))
    try:
        while abs(score) < WIN and depth < deepest:
            score = search.negamax(position, depth + 1, -WIN, WIN)
            depth += 1
    except OutOfTime:
        pass
    turn.info.update(depth=depth, score=score, nodes=search.nodes)
    return search.best.get(position.key(), turn.legal[0])


if __name__ == "__main__":
    fairply.run(choose, name="deepening", games=["isolation"])

"""A bot as it was written for release 0.1.0. It is never adapted to a later SDK.

A failed assertion loses the game as a crash, which the test sees.
"""

from __future__ import annotations

import random

import fairply


def solve(turn: fairply.Turn) -> str | None:
    assert turn.legal == [] and turn.opponent is None and turn.opponent_time is None
    return "rrr" if turn.state["level"] == ["#######", "#@ $ .#", "#######"] else None


def choose(turn: fairply.Turn) -> str | None:
    assert turn.game_id and 0 < turn.time_left() <= turn.time
    if turn.game == "sokoban":
        return solve(turn)

    has_bank = turn.game in ("connect4", "isolation")
    assert turn.clock == fairply.Clock(initial=600, increment=1 if has_bank else None)
    assert turn.opponent == "random" and turn.opponent_time > 0
    assert len(turn.moves) == turn.ply and turn.moves[-1] == turn.last_move
    assert "board" in turn.state or "heaps" in turn.state
    assert turn.memory.get("ply", turn.ply - 2) == turn.ply - 2
    turn.memory["ply"] = turn.ply
    turn.info.update(ply=turn.ply, seat=turn.seat)
    return random.Random(turn.seed + turn.ply).choice(turn.legal)


if __name__ == "__main__":
    games = ["tictactoe", "connect4", "nim", "isolation", "sith-vs-rebels", "sokoban"]
    fairply.run(choose, name="veteran", version="1", games=games, slots=2, give_up_after=60, exit_when_idle=600)

import random

import fairply


def choose(turn: fairply.Turn) -> str:
    """Returns one of `turn.legal`. `turn.state` is the position."""
    # The seconds left for this move. Under a clock such as 10s+100ms, they have to last the whole game.
    seconds = turn.time_left()
    # The info is stored with the move. A search would add "depth", "score" and "nodes".
    turn.info["note"] = f"a random move, with {seconds:.2f} s left"
    return random.Random(turn.seed + turn.ply).choice(turn.legal)


if __name__ == "__main__":
    fairply.run(choose, name="starter", version="1")

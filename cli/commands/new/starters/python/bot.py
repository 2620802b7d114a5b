import random

import fairply


def choose(turn: fairply.Turn) -> str:
    """Returns one of `turn.legal`, before `turn.time_left()` seconds have passed. `turn.state` is the position."""
    return random.Random(turn.seed + turn.ply).choice(turn.legal)


if __name__ == "__main__":
    fairply.run(choose, name="starter", version="1")

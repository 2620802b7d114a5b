"""Messages for tests that play the arbiter's part."""


def game_start(game_id="g", **fields):
    usual = {"game": "nim", "seat": 0, "opponent": "other", "clock": {"move_ms": 60000}, "moves": [], "seed": 7}
    return {"type": "game_start", "game_id": game_id, **usual, **fields}


def turn(game_id="g", **fields):
    usual = {"game": "nim", "ply": 0, "seat": 0, "state": {"heaps": [3, 4, 5]}, "legal": ["0:1", "0:2"]}
    times = {"time_ms": 60000, "opponent_time_ms": 60000}
    return {"type": "turn", "game_id": game_id, "last_move": None, **usual, **times, **fields}


def game_over(game_id="g", **fields):
    usual = {"result": "1-0", "reason": "normal", "detail": "", "last_move": None}
    return {"type": "game_over", "game_id": game_id, **usual, **fields}


def first(turn):
    """A bot."""
    return turn.legal[0]

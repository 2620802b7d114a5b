"""Running a bot's code for one turn. It may block, raise or return anything."""

from __future__ import annotations

import json
import operator
import reprlib
import traceback
from typing import Any, NamedTuple

from ._turn import Bot, Turn
from ._wire import Message, encode, notice

#: The arbiter keeps less than this of a `log` or an `info`, and closes a connection for a huge message.
_MAX_LOG_LENGTH = 4000
_MAX_INFO_LENGTH = 1 << 16


class Answer(NamedTuple):
    ply: int
    #: The move, unless the answer is a resignation.
    played: str | None
    #: The message for the arbiter.
    text: str


def answer_turn(bot: Bot, turn: Turn) -> Answer:
    """Answers `turn`. An exception becomes a resignation of this one game."""
    game_id, ply, may_give_up = turn.game_id, turn.ply, not turn.legal
    resign: Message = {"type": "resign", "game_id": game_id}
    try:
        chosen = bot(turn)
    except BaseException as error:
        frames = error.__traceback__.tb_next if error.__traceback__ else None
        log = "".join(traceback.format_exception(type(error), error, frames))
    else:
        if chosen is None and may_give_up:
            return Answer(ply, None, encode(resign))
        played = _move_text(chosen)
        if played is not None:
            move: Message = {"type": "move", "game_id": game_id, "ply": ply, "move": played}
            return Answer(ply, played, encode({**move, "info": _to_plain_json(turn.info)} if turn.info else move))
        log = f"the bot returned {reprlib.repr(chosen)}; return a move as a string, such as one of turn.legal"
    notice(f"giving up game {game_id}:", *log.splitlines())
    return Answer(ply, None, encode({**resign, "crashed": True, "log": log[-_MAX_LOG_LENGTH:]}))


def _move_text(chosen: Any) -> str | None:
    if isinstance(chosen, str):
        return chosen
    try:
        return str(operator.index(chosen))
    except TypeError:
        return None


def _to_plain_json(info: dict[str, Any]) -> Any:
    """`info` as plain JSON, since a bad `info` must never lose a game. An infinite score, for one, becomes text."""
    try:
        text = json.dumps(dict(info), default=_plain)
        return json.loads(text, parse_constant=str) if len(text) <= _MAX_INFO_LENGTH else {"note": "info is too large"}
    except Exception as error:
        return {"note": f"info is not JSON: {error}"}


def _plain(value: Any) -> Any:
    """The numbers and arrays of NumPy and its like have `tolist`."""
    return value.tolist() if hasattr(value, "tolist") else str(value)

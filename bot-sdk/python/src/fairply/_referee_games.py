"""The games that one referee keeps, and its answer to each message. A game's fault ends only that game."""

from __future__ import annotations

import json
import reprlib
import traceback

from ._game import Game, OptionError
from ._referee_json import BadAnswer, line_of
from ._wire import Message, notice

_MAX_ERROR_LENGTH = 4000
#: A refusal may quote a long move, and fairply keeps no more of it than this.
_MAX_DETAIL = 1000
_METHODS = frozenset(("to_move", "state", "legal", "play", "scores", "why_illegal", "default", "frame", "detail"))


class RefereeGames:
    def __init__(self, rules: type[Game]) -> None:
        self._rules = rules
        self._games: dict[str, Game] = {}

    def answer(self, line: bytes) -> bytes:
        """The line that answers one from the arbiter. It is empty if no answer is due."""
        try:
            message = json.loads(line.decode())
            kind = message["type"]
            if kind not in ("start", "moves", "stop"):
                return b""
            game_id = str(message["game_id"])
        except (ValueError, TypeError, KeyError):
            notice(f"ignoring {reprlib.repr(line)}: expected one JSON object with a `type` and a `game_id`")
            return b""
        if kind == "stop":
            self._games.pop(game_id, None)
            return b""
        try:
            return line_of(self._start(game_id, message) if kind == "start" else self._play(game_id, message))
        except (OptionError, BadAnswer) as error:
            cause = str(error)
        except (Exception, SystemExit):
            cause = traceback.format_exc().rstrip()
        self._games.pop(game_id, None)
        return line_of({"type": "error", "game_id": game_id, "message": cause[-_MAX_ERROR_LENGTH:]})

    def _start(self, game_id: str, start: Message) -> Message:
        game = self._games[game_id] = self._rules.start(
            seats=start["seats"], options=start["options"], seed=start["seed"], secret=start["secret"]
        )
        for name in sorted(_METHODS.intersection(vars(game))):
            if not callable(getattr(game, name)):
                raise BadAnswer(f"`self.{name}` hides the method `{name}`; give the attribute another name")
        return self._position(game_id, game)

    def _play(self, game_id: str, message: Message) -> Message:
        game = self._games.get(game_id)
        if game is None:
            raise BadAnswer(f"game {game_id} is not in play; send `start` first")
        moves = {entry["seat"]: entry["move"] for entry in message["moves"]}
        for seat, move in moves.items():
            why = game.why_illegal(seat, move)
            if why is not None:
                return {"type": "illegal", "game_id": game_id, "seat": seat, "detail": str(why)[:_MAX_DETAIL]}
        game.play(moves)
        return self._position(game_id, game)

    def _position(self, game_id: str, game: Game) -> Message:
        seats = game.to_move()
        if not isinstance(seats, (list, tuple, range)):
            remedy = "return a list of seats, such as [0], or [] once the game is over"
            raise BadAnswer(f"`to_move` returned {reprlib.repr(seats)}; {remedy}")
        if seats:
            answer = {"type": "ask", "game_id": game_id, "turns": [_turn(game, seat) for seat in sorted(seats)]}
        else:
            del self._games[game_id]
            answer = _over(game_id, game)
        frame = game.frame()
        return answer if frame is None else {**answer, "frame": frame}


def _turn(game: Game, seat: int) -> Message:
    turn = {"seat": seat, "state": game.state(seat)}
    if game.lists_moves:
        turn["legal"] = game.legal(seat)
    default = game.default(seat)
    if default is not None:
        turn["default"] = default
    return turn


def _over(game_id: str, game: Game) -> Message:
    scores = game.scores()
    if not isinstance(scores, (list, tuple)):
        raise BadAnswer(f"`scores` returned {reprlib.repr(scores)}; return a list with a number for each seat")
    over: Message = {"type": "over", "game_id": game_id, "scores": scores}
    detail = game.detail()
    if detail is not None:
        over["detail"] = detail
    return {**over, "states": [game.state(seat) for seat in range(len(scores))]}

"""A referee's `hello`, from the attributes of its game's class."""

from __future__ import annotations

import inspect
import math
import re
from collections.abc import Callable
from typing import Any

from ._errors import SettingsError
from ._game import Game
from ._wire import PROTOCOL, Message

MAX_SEATS = 16
NAME = re.compile("[a-z0-9_-]{1,64}")


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)


def _are_seats(value: Any) -> bool:
    if not isinstance(value, (list, tuple)) or not value:
        return False
    return all(type(count) is int and 1 <= count <= MAX_SEATS for count in value)


def _are_options(value: Any) -> bool:
    return isinstance(value, dict) and all(
        isinstance(key, str) and (type(default) in (bool, str) or _is_number(default)) for key, default in value.items()
    )


_FLAG = (lambda value: isinstance(value, bool), "True or False")
#: Each attribute that goes into the `hello`, with its test and what passes that.
_ATTRIBUTES: dict[str, tuple[Callable[[Any], object], str]] = {
    "name": (lambda value: isinstance(value, str) and NAME.fullmatch(value), "1 to 64 of a-z, 0-9, _ and -"),
    "version": (lambda value: value is None or isinstance(value, str), 'a string, such as "2"'),
    "seats": (_are_seats, f"a list of numbers from 1 to {MAX_SEATS}, such as [2, 3]"),
    "options": (_are_options, "a dict of defaults, each a number, a string or a boolean"),
    "chance": _FLAG,
    "hidden": _FLAG,
    "lists_moves": _FLAG,
    "rank_by": (lambda value: value in ("place", "score"), '"place" or "score"'),
    "worst_score": (lambda value: value is None or _is_number(value), "a finite number"),
    "opening_plies": (lambda value: value is None or (type(value) is int and value >= 0), "a whole number from 0"),
}


def hello_of(game: type[Game], slots: int) -> Message:
    """Raises `SettingsError` if the class is not a whole game."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise SettingsError(f"{game!r} is not a subclass of fairply.referee.Game; pass the class, without calling it")
    if type(slots) is not int or slots < 1:
        raise SettingsError(f"a referee with {slots!r} slots can keep no game; give it a whole number from 1")
    hello: Message = {"type": "hello", "protocol": PROTOCOL, "role": "referee"}
    for attribute, (is_valid, remedy) in _ATTRIBUTES.items():
        value = getattr(game, attribute, None)
        if not is_valid(value):
            raise SettingsError(f"{game.__name__}.{attribute} is {value!r}; set it to {remedy}")
        if value != getattr(Game, attribute, None):
            hello[attribute] = value
    _check_complete(game)
    return {**hello, "slots": slots}


def _check_complete(game: type[Game]) -> None:
    name = game.__name__
    if inspect.isabstract(game):
        raise SettingsError(f"{name} lacks methods; define {', '.join(sorted(game.__abstractmethods__))}")
    if game.rank_by == "score" and game.worst_score is None:
        raise SettingsError(f"{name} is ranked by score; set `worst_score` to what a seat that forfeits gets")
    if game.lists_moves and game.legal is Game.legal:
        raise SettingsError(f"{name} lists no moves; define `legal`, or set `lists_moves = False`")
    if not game.lists_moves and game.default is Game.default:
        raise SettingsError(f"{name} takes free text; define `default`, the move of a seat that has forfeited")

"""The rules of a game, as its author writes them. Nothing here knows the protocol."""

from __future__ import annotations

import copy
import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypedDict, TypeVar

_G = TypeVar("_G", bound="Game")


class OptionError(ValueError):
    """Raise it in a game's `__init__` to refuse its options. The user sees its text, without a traceback."""


class Frame(TypedDict, total=False):
    """What a spectator sees: any of plain text, rows of letters, and an SVG image."""

    text: str
    board: list[str]
    svg: str


class _Random(random.Random):
    """A random source that is quick to copy, as a search copies the game that keeps it."""

    def __deepcopy__(self, memo: object) -> _Random:
        twin = _Random(0)
        twin.setstate(self.getstate())
        return twin


class Setup:
    """What one game starts from. `Game.start` makes it."""

    def __init__(self, seats: int, options: dict[str, Any], seed: int | None, secret: int | None, chance: bool) -> None:
        #: The number of seats in this game.
        self.seats = seats
        #: The value of every option.
        self.options = options
        self._seed, self._secret, self._chance = seed, secret, chance

    @cached_property
    def seed(self) -> random.Random:
        """Randomness that is the same in all the games of a set, for what everyone sees, such as a map."""
        return self._source(self._seed)

    @cached_property
    def secret(self) -> random.Random:
        """Randomness for cards and dice."""
        return self._source(self._secret)

    def _source(self, number: int | None) -> random.Random:
        if not self._chance:
            raise RuntimeError("the game uses `seed` or `secret`; set `chance = True` in its class")
        return _Random(number)


class Game(ABC):
    """One game in play. The class attributes describe the game, and the methods are its rules.

    Only `play` may change the game, and the same setup and moves must always lead to the same position.
    """

    #: 1 to 64 of a-z, 0-9, `_` and `-`. No built-in game may have it.
    name: ClassVar[str]
    #: Change it with the rules: a tournament will not resume under another version.
    version: ClassVar[str | None] = None
    #: The numbers of seats allowed, from 1 to 16. The first is the default.
    seats: ClassVar[Sequence[int]] = (2,)
    #: Each option's default.
    options: ClassVar[Mapping[str, bool | int | float | str]] = {}
    #: Whether it uses `Setup.seed` or `Setup.secret`.
    chance: ClassVar[bool] = False
    #: Whether some seat may not know something, such as cards or another seat's moves.
    hidden: ClassVar[bool] = False
    #: If false, a move is any one line of text, and the game has `default` and `why_illegal` in place of `legal`.
    lists_moves: ClassVar[bool] = True
    #: With "place" only the order of the scores counts. With "score" their size counts.
    rank_by: ClassVar[str] = "place"
    #: What a seat that forfeits gets. A game that is ranked by score needs it.
    worst_score: ClassVar[float | None] = None
    #: How many random plies are played before the bots take over. The default is 2, or 0 with `chance`.
    opening_plies: ClassVar[int | None] = None

    @abstractmethod
    def __init__(self, setup: Setup) -> None:
        """Sets up the first position, or raises `OptionError`."""

    @abstractmethod
    def to_move(self) -> Sequence[int]:
        """The seats that move now: one, several at the same time, or none once the game is over."""

    @abstractmethod
    def state(self, seat: int) -> Any:
        """What `seat` may know, as values that JSON can hold. Every seat is also shown its state at the end."""

    def legal(self, seat: int) -> Sequence[str]:
        """The moves of a seat that is to move, in a fixed order and without white space."""
        raise NotImplementedError(f"{type(self).__name__} does not list its moves")

    @abstractmethod
    def play(self, moves: Mapping[int, str]) -> None:
        """Plays one move for each seat of `to_move`. The caller has made sure that they are legal."""

    @abstractmethod
    def scores(self) -> Sequence[float]:
        """Each seat's score, once the game is over. Higher is better."""

    def why_illegal(self, seat: int, move: str) -> str | None:
        """Why a free-text move is refused, if it is. A step is played only if none of its moves is refused."""
        return None

    def default(self, seat: int) -> str | None:
        """The move that is played for `seat` if it has forfeited. `None` stands for its first legal move."""
        return None

    def frame(self) -> Frame | None:
        """What a spectator sees of this position."""
        return None

    def detail(self) -> str | None:
        """A sentence on how the game ended. The bots see it too."""
        return None

    @classmethod
    def start(
        cls: type[_G],
        *,
        seats: int | None = None,
        options: Mapping[str, bool | int | float | str] | None = None,
        seed: int | None = None,
        secret: int | None = None,
    ) -> _G:
        """A new game. Seats and options that are left out have their defaults, and seeds are then random.

        Raises:
            OptionError: If the game does not allow the seats or the options.
        """
        seats = cls.seats[0] if seats is None else seats
        if seats not in cls.seats:
            raise OptionError(f"{cls.name} does not allow `seats={seats}`; use one of: {_listed(cls.seats)}")
        options = options or {}
        for key, value in options.items():
            _check_option(cls, key, value)
        return cls(Setup(seats, {**cls.options, **options}, seed, secret, cls.chance))

    def copy(self: _G) -> _G:
        """An independent copy, with its own copy of any random source that the game keeps."""
        return copy.deepcopy(self)


#: For each type of default, the types that the option takes and their description.
_OPTION_TYPES: dict[type, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    str: ((str,), "text"),
}


def _check_option(game: type[Game], key: str, value: object) -> None:
    if key not in game.options:
        remedy = f"use one of: {_listed(list(game.options))}" if game.options else "it has no options"
        raise OptionError(f"{game.name} has no option `{key}`; {remedy}")
    types, description = _OPTION_TYPES[type(game.options[key])]
    if type(value) not in types:
        raise OptionError(f"{game.name} does not allow `{key}={value!r}`; use {description}")


def _listed(values: Sequence[object]) -> str:
    return ", ".join(map(str, values))

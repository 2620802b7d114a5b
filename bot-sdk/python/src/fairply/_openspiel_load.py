"""From OpenSpiel's text for a game to a class that fairply can referee."""

from __future__ import annotations

import contextlib
import difflib
import hashlib
import importlib
import json
import re
from typing import Any

import pyspiel

from ._errors import SettingsError
from ._openspiel_game import OpenSpielGame
from ._referee_hello import MAX_SEATS, NAME

_Type = pyspiel.GameType


def load(text: str) -> type[OpenSpielGame]:
    """Raises `SettingsError` if there is no such game, or it cannot be refereed."""
    text = text.strip()
    _find(text.partition("(")[0])
    try:
        game = _describe(text)
        trial = game.start(secret=0)
        for seat in trial.to_move():
            trial.state(seat)
    except (RuntimeError, ValueError, IndexError) as error:
        raise SettingsError(f"OpenSpiel cannot play `{text}`: {' '.join(str(error).split())}") from None
    return game


def _find(short_name: str) -> None:
    if short_name not in pyspiel.registered_names():
        # This registers the games that are written in Python. It is slow, and some of them need further packages.
        with contextlib.suppress(ImportError):
            importlib.import_module("open_spiel.python.games")
    names = pyspiel.registered_names()
    if short_name not in names:
        similar = difflib.get_close_matches(short_name, names) or sorted(names)
        raise SettingsError(f"OpenSpiel has no game `{short_name}`; use one of: {', '.join(similar)}")


def _describe(text: str) -> type[OpenSpielGame]:
    given = pyspiel.game_parameters_from_string(text)
    loaded = pyspiel.load_game(text)
    kind, players = loaded.get_type(), loaded.num_players()
    is_sampled = kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        raise SettingsError(f"`{text}` is a mean-field game, which has no seats; choose another game")
    if players > MAX_SEATS:
        raise SettingsError(f"`{text}` has {players} players; give it at most {MAX_SEATS}")
    if is_sampled and "rng_seed" not in loaded.get_parameters():
        raise SettingsError(f"`{text}` has chance without an `rng_seed`, so it cannot be replayed; choose another game")
    if is_sampled and "rng_seed" in given:
        raise SettingsError(f"`{text}` sets `rng_seed`; leave it out, as each game draws its own from its secret")

    has_chance = kind.chance_mode != _Type.ChanceMode.DETERMINISTIC
    is_hidden = kind.information == _Type.Information.IMPERFECT_INFORMATION
    is_won_or_lost = players == 2 and kind.utility == _Type.Utility.ZERO_SUM and loaded.max_utility() == 1
    has_openings = players > 1 and kind.dynamics == _Type.Dynamics.SEQUENTIAL and not (has_chance or is_hidden)
    short_name = given.pop("name")

    class Loaded(OpenSpielGame):
        name = _name(short_name, given, kind.parameter_specification)
        version = pyspiel.__version__
        seats = (players,)
        chance = has_chance
        hidden = is_hidden
        rank_by = "place" if is_won_or_lost else "score"
        worst_score = None if is_won_or_lost else loaded.min_utility()
        opening_plies = None if has_openings else 0
        shows_information_state = is_hidden and kind.provides_information_state_string
        shows_observation = kind.provides_observation_string

        def first_position(self) -> Any:
            if not is_sampled:
                return loaded.new_initial_state()
            # The generator lives in OpenSpiel's game object, so games in play cannot share one.
            return pyspiel.load_game(short_name, {**given, "rng_seed": self.dice.randrange(2**31)}).new_initial_state()

    return Loaded


def _name(short_name: str, given: dict[str, Any], defaults: dict[str, Any]) -> str:
    """The parameters are part of the name, since ratings are kept by name and must not mix different rules."""
    changed = {key: value for key, value in sorted(given.items()) if value != defaults.get(key)}
    name = f"openspiel-{short_name.lower()}"
    words = {key: json.dumps(value).strip('"') for key, value in changed.items()}
    readable = name + "".join(f"-{key}_{word}" for key, word in words.items())
    if NAME.fullmatch(readable) and all(re.fullmatch("[a-z0-9]+", word) for word in words.values()):
        return readable
    return f"{name[:51]}-{hashlib.sha256(json.dumps(changed, sort_keys=True).encode()).hexdigest()[:12]}"

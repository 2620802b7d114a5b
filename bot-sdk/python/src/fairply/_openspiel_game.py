"""One game of OpenSpiel in play."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import pyspiel

from ._game import Frame, Game, Setup

_SPACES = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


class OpenSpielGame(Game):
    shows_information_state: ClassVar[bool]
    shows_observation: ClassVar[bool]

    def __init__(self, setup: Setup) -> None:
        if self.chance:
            self.dice = setup.secret
        self.position = self.first_position()
        self._reach_decision()

    @abstractmethod
    def first_position(self) -> Any:
        """OpenSpiel's initial state."""

    def to_move(self) -> list[int]:
        return list(self.actions)

    def state(self, seat: int) -> dict[str, Any]:
        state: dict[str, Any] = {"actions": list(self.actions.get(seat, {}).values())}
        if self.shows_information_state:
            state["information_state"] = self.position.information_state_string(seat)
        elif self.shows_observation:
            state["observation"] = self.position.observation_string(seat)
        if not self.hidden:
            state["history"] = self.position.history()
        return state

    def legal(self, seat: int) -> list[str]:
        return list(self.actions[seat])

    def why_illegal(self, seat: int, move: str) -> str | None:
        # OpenSpiel does not always check an action, and may corrupt its state or abort on a bad one.
        return None if move in self.actions.get(seat, ()) else "that is not one of the legal moves"

    def play(self, moves: Mapping[int, str]) -> None:
        chosen = {seat: actions[moves[seat]] for seat, actions in self.actions.items()}
        if self.position.is_simultaneous_node():
            self.position.apply_actions([chosen.get(seat, pyspiel.INVALID_ACTION) for seat in range(self.seats[0])])
        else:
            self.position.apply_action(*chosen.values())
        self._reach_decision()

    def scores(self) -> list[float]:
        return list(self.position.returns())

    def frame(self) -> Frame:
        return {"text": str(self.position)}

    def _reach_decision(self) -> None:
        position = self.position
        while position.is_chance_node():
            outcomes, weights = zip(*position.chance_outcomes())
            position.apply_action(self.dice.choices(outcomes, weights)[0])
        #: For each seat to move, OpenSpiel's action for each move.
        self.actions: dict[int, dict[str, int]] = {}
        if position.is_terminal():
            return
        seats = range(self.seats[0]) if position.is_simultaneous_node() else [position.current_player()]
        self.actions = {seat: actions for seat in seats if (actions := self._actions_by_move(seat))}
        if not self.actions:
            raise RuntimeError("OpenSpiel's game is not over, but no player has a legal action")

    def _actions_by_move(self, seat: int) -> dict[str, int]:
        """Letter case is kept, as it tells the pawn's `bxc3` from the bishop's `Bxc3`."""
        actions = self.position.legal_actions(seat)
        moves = [_SPACES.sub("_", self.position.action_to_string(seat, action).strip()) for action in actions]
        if "" in moves or len(set(moves)) < len(moves):
            moves = [f"{move}#{action}" for move, action in zip(moves, actions)]
        return dict(zip(moves, actions))

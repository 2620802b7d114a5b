"""The games in play, which outlive any one connection.

A move is sent only in answer to a `turn` that was read on the present connection. So after a reconnect a move that was
lost is sent again, and one that had arrived is not.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from queue import SimpleQueue
from typing import Any

from ._answer import Answer, answer_turn
from ._known_moves import KnownMoves
from ._turn import Bot, Turn
from ._wire import Message, decode, encode, is_permanent, notice, refusal

_FORFEITS = ("timeout", "illegal_move", "crash", "disconnect")
#: How many seconds a new game waits for a finished one before it looks whether its own clock has started.
_CLOSING_POLL = 0.005


@dataclass
class _ActiveGame:
    #: Its `game_start`.
    start: Message = field(default_factory=dict)
    known: KnownMoves = field(default_factory=KnownMoves)
    memory: dict[str, Any] = field(default_factory=dict)
    #: Work for the game's thread. `None` ends it.
    turns: SimpleQueue[Turn | None] = field(default_factory=SimpleQueue)
    #: The turn that the bot was last called with.
    current_turn: Turn | None = None
    #: The ply that the present connection waits for.
    awaited_ply: int | None = None
    #: Whether its thread has stopped waiting for the game that had its slot before.
    is_ready: bool = False


class ActiveGames:
    """Takes the arbiter's messages on one thread, and lets each game think on a thread of its own."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._games: dict[str, _ActiveGame] = {}
        self._send: Callable[[str], None] = lambda text: None
        self._idle_since = time.monotonic()
        #: The thread of each game in play, and those of finished games that no new game waits for yet.
        self._threads: dict[str, threading.Thread] = {}
        self._closing: list[threading.Thread] = []
        #: Whether the present connection's arbiter waits for `ready`.
        self._sends_ready = False
        #: The bot's name, as the arbiter spells it.
        self._name = ""
        #: Guards the games and `_send`, and is notified when a turn has been answered.
        self._changed = threading.Condition()

    def idle_for(self) -> float | None:
        """For how many seconds there has been no game, and no new connection."""
        return None if self._games else time.monotonic() - self._idle_since

    def connect(self, send: Callable[[str], None], resumed: Collection[str] = ()) -> None:
        """Begins a new connection, on which only the games in `resumed` go on."""
        with self._changed:
            self._send, self._idle_since = send, time.monotonic()
            for game_id, game in list(self._games.items()):
                game.awaited_ply = None
                if game_id not in resumed:
                    self._end(game_id)

    def welcome(self, message: Message) -> None:
        """Notes what the arbiter understands, and what it calls the bot."""
        self._name = message["name"]
        self._sends_ready = "ready" in (message.get("features") or ())

    def close(self) -> None:
        """Ends every game."""
        self.connect(lambda text: None)

    def wait_for_answers(self) -> None:
        """Waits until every turn has been answered."""
        with self._changed:
            self._changed.wait_for(lambda: all(game.awaited_ply is None for game in self._games.values()))

    def handle(self, text: str | bytes) -> None:
        """Acts on a message that has just been read. Raises `RefusedError` if it turns the bot away."""
        read_at = time.perf_counter()
        try:
            message = decode(text)
        except ValueError as error:
            notice(f"ignoring a message from the arbiter: {error}")
            return
        with self._changed:
            if message["type"] == "turn":
                self._on_turn(message, read_at)
            elif message["type"] == "game_start":
                self._start(message)
            elif message["type"] == "welcome":
                self.welcome(message)
            elif message["type"] == "game_over":
                if message["reason"] in _FORFEITS:
                    notice(f"game {message['game_id']} ended by {message['reason']}: {message['detail']}")
                self._end(message["game_id"])
            elif message["type"] == "error":
                if is_permanent(message):
                    raise refusal(message)
                notice(f"the arbiter says ({message['code']}): {message['message']}")

    def _start(self, message: Message) -> None:
        game = self._game(message["game_id"])
        game.start, game.known = message, KnownMoves(message["moves"])
        if game.is_ready:
            self._send_ready(message["game_id"])

    def _send_ready(self, game_id: str) -> None:
        if self._sends_ready:
            self._send(encode({"type": "ready", "game_id": game_id}))

    def _game(self, game_id: str) -> _ActiveGame:
        if game_id not in self._games:
            game = self._games[game_id] = _ActiveGame()
            self._closing = [thread for thread in self._closing if thread.is_alive()]
            arguments = (game_id, game, self._closing.pop() if self._closing else None)
            # A daemon, so that a search that never ends cannot keep the program alive.
            thread = threading.Thread(target=self._play, args=arguments, name=f"game {game_id}", daemon=True)
            self._threads[game_id] = thread
            thread.start()
        return self._games[game_id]

    def _on_turn(self, message: Message, read_at: float) -> None:
        game = self._game(message["game_id"])
        game.awaited_ply = message["ply"]
        game.turns.put(Turn(message, game.start, game.known, self._name, game.memory, read_at))

    def _end(self, game_id: str) -> None:
        game = self._games.pop(game_id, None)
        if game is None:
            return
        self._idle_since, game.awaited_ply = time.monotonic(), None
        self._closing.append(self._threads.pop(game_id))
        game.turns.put(None)
        if game.current_turn is not None:
            # Python's threads share one core, so a search that went on would slow the next game.
            game.current_turn._deadline = float("-inf")

    def _play(self, game_id: str, game: _ActiveGame, previous: threading.Thread | None) -> None:
        # The game before may still be thinking, or freeing what it kept in `memory`.
        while previous is not None and previous.is_alive() and game.turns.empty():
            previous.join(_CLOSING_POLL)
        with self._changed:
            game.is_ready = True
            self._send_ready(game_id)
        answer: Answer | None = None
        while (turn := game.turns.get()) is not None:
            with self._changed:
                if game.awaited_ply != turn.ply:
                    continue
                game.current_turn = turn
            if answer is None or answer.ply != turn.ply:
                answer = answer_turn(self._bot, turn)
            with self._changed:
                if game.awaited_ply == answer.ply:
                    game.awaited_ply = None
                    game.known.record(answer.ply, answer.played)
                    self._send(answer.text)
                    self._changed.notify_all()

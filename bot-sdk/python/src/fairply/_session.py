"""A connected client's main loop: one WebSocket after another, until it leaves or is refused."""

from __future__ import annotations

import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection

from ._active_games import ActiveGames
from ._dialer import Dialer
from ._wire import Message, encode, notice

#: For how many seconds a client that is leaving tries to get back to the games of a connection that dropped.
_RECONNECT_GRACE = 5.0
#: How often, in seconds, the loop checks whether it should leave.
_POLL_INTERVAL = 0.1


@dataclass
class Session:
    url: str
    hello: Message
    games: ActiveGames
    leave: threading.Event
    idle_limit: float | None

    def run(self, dialer: Dialer) -> None:
        lost_at: float | None = None
        while True:
            with ExitStack() as stack:
                dialed = dialer.dial(self.hello, stack, partial(self._should_give_up, lost_at))
                if dialed is None:
                    return
                socket, welcome = dialed
                notice(f"{welcome['name']} is connected to {self.url}")
                self.games.connect(partial(_send, socket), welcome["resumed"])
                self.games.welcome(welcome)
                left = self._play(socket)
            if left and self.games.idle_for() is not None:
                return
            lost_at = time.monotonic()
            notice(f"{welcome['name']} lost its connection, and is connecting again")

    def _should_give_up(self, lost_at: float | None) -> bool:
        """Whether a client without a connection has no more reason to get one."""
        if lost_at is None:
            return self.leave.is_set()
        away = time.monotonic() - lost_at
        return self._wants_to_leave(away) and (self.games.idle_for() is not None or away >= _RECONNECT_GRACE)

    def _wants_to_leave(self, idle_for: float | None) -> bool:
        if idle_for is not None and self.idle_limit is not None and idle_for >= self.idle_limit:
            self.leave.set()
        return self.leave.is_set()

    def _play(self, socket: ClientConnection) -> bool:
        """Plays until the connection ends, and tells whether `leave` was sent on it."""
        left = False
        while True:
            if not left and self._wants_to_leave(self.games.idle_for()):
                left = True
                _send(socket, encode({"type": "leave"}))
            try:
                text = socket.recv(timeout=_POLL_INTERVAL)
            except TimeoutError:
                continue
            except ConnectionClosed:
                return left
            self.games.handle(text)


def _send(socket: ClientConnection, text: str) -> None:
    """A failure shows as the end of the connection, once the arbiter's last messages have been read."""
    with suppress(ConnectionClosed):
        socket.send(text)

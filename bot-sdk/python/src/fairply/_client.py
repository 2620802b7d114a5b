"""A bot's settings, and the choice between the two transports."""

from __future__ import annotations

import os
import re
import signal
import sys
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ._active_games import ActiveGames
from ._address import DEFAULT_ADDRESS, websocket_url
from ._errors import Error, SettingsError
from ._stdio import play_on_stdio
from ._turn import Bot
from ._wire import PROTOCOL, Message, notice

if TYPE_CHECKING:
    from typing import TypedDict

    from typing_extensions import Unpack

    class _Settings(TypedDict, total=False):
        version: str | None
        games: Iterable[str] | None
        slots: int
        server: str | None
        token: str | None
        ca_cert: str | os.PathLike[str] | None
        give_up_after: float | None
        exit_when_idle: float | None


class Client:
    """One bot's connection to an arbiter. A program that is only a bot can call `fairply.run` instead.

    With `FAIRPLY_STDIO=1`, which fairply sets for the programs that it launches, it speaks JSON lines on standard input
    and output, and the settings that concern the connection are left to the launcher.

    Args:
        bot: Chooses each move. Every game calls it on a thread of its own.
        name: The bot's name.
        version: The bot's version. Each `name@version` has its own rating.
        games: The names of the games that it plays. The default is every game that lists its legal moves.
        slots: How many games to play at once.
        server: The arbiter, as `host:port` or a URL. The default is `FAIRPLY_SERVER`, or else `127.0.0.1:7440`.
        token: The name's token. The default is `FAIRPLY_TOKEN`.
        ca_cert: A PEM file of authorities to trust for `wss://`, beside the system's. The default is `FAIRPLY_CA_CERT`.
        give_up_after: Fail once the arbiter has been out of reach for so many seconds. The default is to try for ever.
        exit_when_idle: Leave once there has been no game for so many seconds.

    Raises:
        SettingsError: If a setting cannot be used.
    """

    def __init__(
        self,
        bot: Bot,
        name: str,
        *,
        version: str | None = None,
        games: Iterable[str] | None = None,
        slots: int = 1,
        server: str | None = None,
        token: str | None = None,
        ca_cert: str | os.PathLike[str] | None = None,
        give_up_after: float | None = None,
        exit_when_idle: float | None = None,
    ) -> None:
        if not callable(bot):
            raise SettingsError(f"the bot {bot!r} is not a function; pass the function itself, without calling it")
        if not isinstance(slots, int) or slots < 1:
            raise SettingsError(f"a client with {slots!r} slots can play nothing; give it a whole number from 1")
        self._bot = bot
        self._hello: Message = {"type": "hello", "protocol": PROTOCOL, "name": _checked("name", name)}
        if version is not None:
            self._hello["version"] = _checked("version", version)
        if games is not None:
            self._hello["games"] = _game_names(games)
        self._hello.update(slots=slots, ready=True)
        self._server = _setting(server, "FAIRPLY_SERVER") or DEFAULT_ADDRESS
        self._token = _setting(token, "FAIRPLY_TOKEN")
        self._ca_cert = _setting(None if ca_cert is None else os.fspath(ca_cert), "FAIRPLY_CA_CERT")
        self._max_wait = _seconds("give_up_after", give_up_after)
        self._idle_limit = _seconds("exit_when_idle", exit_when_idle)
        self._leave = threading.Event()

    def run(self) -> None:
        """Plays until the client has left or, on stdio, until the input ends.

        Lost connections are made again, and a line goes to stderr for each connection and each forfeit.

        Raises:
            Error: If a setting is unusable, the arbiter refuses the bot, or `give_up_after` has passed.
        """
        games = ActiveGames(self._bot)
        try:
            if _is_launched():
                play_on_stdio(self._hello, games)
            else:
                self._connect(games)
        finally:
            games.close()

    def leave(self) -> None:
        """Asks for no new pairs, from any thread. `run` returns once the begun ones are over."""
        self._leave.set()

    def _connect(self, games: ActiveGames) -> None:
        url = websocket_url(self._server)
        # Imported here, so that a launched bot needs nothing but Python.
        try:
            from ._dialer import Dialer
            from ._session import Session

            from websockets.version import version  # isort: skip
        except ImportError:
            version = "0"
        if int(version.partition(".")[0]) < 15:
            raise SettingsError(
                'connecting needs a package: run `pip install "websockets>=15"`, '
                'or let fairply connect the bot, as in `fairply bot "python3 bot.py"`'
            )
        hello = {**self._hello, "instance": os.urandom(12).hex()}
        if self._token:
            hello["token"] = self._token
        Session(url, hello, games, self._leave, self._idle_limit).run(Dialer(url, self._ca_cert, self._max_wait))


def run(bot: Bot, name: str, **settings: Unpack[_Settings]) -> None:
    """Plays as a program's main job. It takes the settings of `Client`.

    An `Error` ends the program with one line and status 1. The first Ctrl-C finishes the pairs that have begun, and a
    second quits at once.
    """
    owns_ctrl_c = (
        not _is_launched()
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )

    def leave_on_ctrl_c(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        client.leave()
        notice("leaving once the begun pairs are over; press Ctrl-C again to quit now and lose them")

    try:
        client = Client(bot, name, **settings)
        if owns_ctrl_c:
            signal.signal(signal.SIGINT, leave_on_ctrl_c)
        client.run()
    except Error as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("error: interrupted; any game in play is lost unless the bot returns in time")
    finally:
        if owns_ctrl_c:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _is_launched() -> bool:
    return _setting(None, "FAIRPLY_STDIO") == "1"


def _setting(given: str | None, variable: str) -> str | None:
    """What was `given`, or else the environment's `variable`, without the spaces that come with pasting."""
    return (os.environ.get(variable, "") if given is None else given).strip() or None


def _checked(what: str, text: str) -> str:
    if not isinstance(text, str) or not re.fullmatch("[^@\x00-\x1f\x7f-\x9f]{1,64}", text):
        remedy = "use a string of 1 to 64 characters, without control characters or @"
        raise SettingsError(f"the {what} {text!r} cannot be used; {remedy}")
    return text


def _seconds(what: str, value: float | None) -> float | None:
    if value is not None and not (isinstance(value, (int, float)) and value >= 0):
        raise SettingsError(f"{what}={value!r} is not a time; give a number of seconds")
    return value


def _game_names(games: Iterable[str]) -> list[str]:
    listed = [games] if isinstance(games, str) else games
    names = [game.partition(":")[0].strip().lower() for game in listed]
    if not names:
        raise SettingsError("the client plays no game; name at least one in `games`")
    return names

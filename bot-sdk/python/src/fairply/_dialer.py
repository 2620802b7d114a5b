"""Connecting to an arbiter, and reconnecting."""

from __future__ import annotations

import logging
import os
import random
import ssl
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from urllib.parse import urlsplit

from websockets.exceptions import InvalidMessage, InvalidStatus, InvalidURI, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ._errors import UnreachableError
from ._tls import client_context
from ._wire import Message, decode, encode, is_permanent, notice, printable, refusal

#: Clocks keep running while a bot is away, so the first retries come quickly. All of these are seconds.
_MIN_BACKOFF = 0.02
_MAX_BACKOFF = 2.0
_HANDSHAKE_TIMEOUT = 10.0
_MAX_MESSAGE_SIZE = 16 << 20

# The library logs every frame, the token too, when a program turns on debug logging.
_LOGGER = logging.getLogger("fairply.websockets")
_LOGGER.setLevel(logging.INFO)
_LOGGER.addHandler(logging.NullHandler())


class Dialer:
    """Connects to one arbiter, with pauses that grow while it fails. It says on stderr, once, that it is waiting."""

    def __init__(self, url: str, ca_cert: str | None, max_wait: float | None) -> None:
        self._url = url
        self._tls = client_context(ca_cert) if url.startswith("wss:") else None
        self._max_wait = max_wait
        self._backoff = 0.0
        self._welcomed_at: float | None = None

    def dial(
        self, hello: Message, stack: ExitStack, stop: Callable[[], bool]
    ) -> tuple[ClientConnection, Message] | None:
        """Tries until the arbiter sends its `welcome`, or `stop` says so. `stack` closes the connection."""
        started, has_warned = time.monotonic(), False
        # A connection that is dropped as soon as it is made counts as one more failure.
        if self._welcomed_at is not None and started - self._welcomed_at > self._backoff:
            self._backoff = 0.0
        while not stop():
            self._back_off()
            try:
                with ExitStack() as attempt:
                    socket = attempt.enter_context(self._open())
                    welcome = self._handshake(socket, hello)
                    stack.push(attempt.pop_all())
                self._welcomed_at = time.monotonic()
                return socket, welcome
            except (OSError, EOFError, ValueError, WebSocketException) as error:
                cause = printable(str(error) or type(error).__name__)
                remedy = _remedy(error) if self._welcomed_at is None else None
            if remedy:
                raise UnreachableError(f"cannot connect to {self._url}: {cause}; {remedy}")
            message = (
                f"cannot reach an arbiter at {self._url}: {cause}; "
                "start one with `fairply serve`, or give the right address in FAIRPLY_SERVER"
                f"{_unused_proxy_note(self._url)}"
            )
            if self._max_wait is not None and time.monotonic() - started >= self._max_wait:
                raise UnreachableError(message)
            if not has_warned:
                has_warned = True
                notice(f"{message} (still trying)")
        return None

    def _back_off(self) -> None:
        # The jitter keeps a whole class of bots from returning to a restarted arbiter at the same moment. It has its
        # own generator, as the bot may have seeded the shared one.
        time.sleep(self._backoff * random.SystemRandom().uniform(0.5, 1))
        self._backoff = min(max(self._backoff * 2, _MIN_BACKOFF), _MAX_BACKOFF)

    def _open(self) -> AbstractContextManager[ClientConnection]:
        return connect(
            self._url,
            ssl=self._tls,
            proxy=None,
            compression=None,
            open_timeout=_HANDSHAKE_TIMEOUT,
            close_timeout=1,
            max_size=_MAX_MESSAGE_SIZE,
            logger=_LOGGER,
        )

    def _handshake(self, socket: ClientConnection, hello: Message) -> Message:
        socket.send(encode(hello))
        while (message := decode(socket.recv(timeout=_HANDSHAKE_TIMEOUT)))["type"] != "welcome":
            if message["type"] == "error":
                # If this same `hello` was accepted before, a limit only means that the arbiter is busy now.
                if self._welcomed_at is None or is_permanent(message):
                    raise refusal(message)
                raise ConnectionError(message["message"])
        return message


def _unused_proxy_note(url: str) -> str:
    """A remark to end an error with, if the environment names a proxy that someone may expect to be used."""
    names = [name for scheme in ("HTTPS", "HTTP", "ALL") for name in (f"{scheme}_PROXY", f"{scheme}_proxy".lower())]
    name = next((name for name in names if os.environ.get(name)), None)
    if name is None or urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        return ""
    return f" ({name} is set, but fairply connects directly and never through a proxy)"


def _remedy(error: Exception) -> str | None:
    """What to do about `error`, if trying again would not help."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            "check the host's name, and if a private authority signed the certificate, set FAIRPLY_CA_CERT to the "
            "authority's PEM file"
        )
    if isinstance(error, ssl.SSLError) and not isinstance(error, ssl.SSLEOFError):
        return "if the arbiter does not use TLS, write ws:// or http://"
    if isinstance(error, InvalidStatus) and 300 <= error.response.status_code < 400:
        target = printable(error.response.headers.get("Location", "another address"))
        return f"it redirects to {target}, and fairply follows no redirect; give that arbiter's address directly"
    if isinstance(error, InvalidStatus) and error.response.status_code < 500 and error.response.status_code != 429:
        return "check the address, and behind a proxy the arbiter's --allow-host"
    if isinstance(error, InvalidMessage) and _reply_is_not_http(error):
        return "if the arbiter uses TLS, write wss:// or https://"
    if isinstance(error, (InvalidURI, UnicodeError)):
        return "check the address"
    return None


def _reply_is_not_http(error: InvalidMessage) -> bool:
    """A peer that closed without sending anything may be starting up, behind a port forwarder."""
    cause = error.__cause__
    while isinstance(cause, EOFError) and cause.__cause__ is not None:
        cause = cause.__cause__
    return isinstance(cause, (ValueError, EOFError)) and "after 0 bytes" not in str(cause)

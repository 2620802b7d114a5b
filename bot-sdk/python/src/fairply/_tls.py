"""TLS for a connection that one thread reads while others write."""

from __future__ import annotations

import selectors
import ssl
import threading
from typing import TYPE_CHECKING

from ._errors import SettingsError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


class _SharedSocket(ssl.SSLSocket):
    """Lets one thread at a time into OpenSSL, which allows no more.

    Without this, a request that is written while a TLS 1.3 session ticket is being read can be lost.
    """

    _lazy_lock: threading.RLock | None = None

    @property
    def _lock(self) -> threading.RLock:
        # `ssl` makes its sockets without calling `__init__`. The first use comes before there is a second thread.
        if self._lazy_lock is None:
            self._lazy_lock = threading.RLock()
        return self._lazy_lock

    def settimeout(self, value: float | None) -> None:
        with self._lock:
            super().settimeout(value)

    def sendall(self, data: ReadableBuffer, flags: int = 0) -> None:
        with self._lock:
            super().sendall(data, flags)

    def recv(self, buflen: int = 1024, flags: int = 0) -> bytes:
        """Waits for data without the lock, so that writers are not kept out."""
        while True:
            with self._lock:
                timeout = self.gettimeout()
                self.settimeout(0)
                try:
                    return super().recv(buflen, flags)
                except (ssl.SSLWantReadError, ssl.SSLWantWriteError, BlockingIOError):
                    pass
                finally:
                    self.settimeout(timeout)
            with selectors.DefaultSelector() as selector:
                selector.register(self, selectors.EVENT_READ)
                # Closing a socket wakes nobody who waits for it, so a wait without a limit is made in steps.
                if not selector.select(1 if timeout is None else timeout) and timeout is not None:
                    raise TimeoutError("timed out")


def client_context(ca_cert: str | None) -> ssl.SSLContext:
    """Trusts the system's authorities, and those in the PEM file `ca_cert`."""
    context = ssl.create_default_context()
    context.sslsocket_class = _SharedSocket
    if ca_cert is not None:
        try:
            context.load_verify_locations(ca_cert)
        except OSError as error:
            why = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise SettingsError(
                f"cannot use the CA certificate {ca_cert}: {why}; give the path of a PEM file"
            ) from None
        # From Python 3.13 this flag refuses an authority made by a plain `openssl req -x509`, which others accept.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context

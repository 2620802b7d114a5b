"""Where an arbiter is."""

from __future__ import annotations

import re

from ._errors import SettingsError

DEFAULT_ADDRESS = "http://127.0.0.1:7440"

_ADDRESS_PATTERN = re.compile(
    r"(?:(?P<scheme>https?|wss?)://)?"
    r"(?P<host>\[[0-9a-f:.]+\]|[\w.-]+)(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[\w/.~%-]*)?",
    re.ASCII | re.IGNORECASE,
)


def websocket_url(address: str) -> str:
    """The URL that bots connect to, from `host`, `host:port`, or an `http`, `https`, `ws` or `wss` URL."""
    found = _ADDRESS_PATTERN.fullmatch(address)
    if not found or found["host"].isdigit() or int(found["port"] or 0) > 65535:
        forms = f"write host:port or a URL, such as {DEFAULT_ADDRESS} or wss://example.org"
        raise SettingsError(f"{address!r} is not an arbiter's address; {forms}")
    scheme = (found["scheme"] or "").lower()
    port = f":{found['port']}" if found["port"] else "" if scheme else ":7440"
    prefix = re.sub(r"/(ws|api/v1)$", "", (found["path"] or "").rstrip("/"))
    return f"{'wss' if scheme in ('https', 'wss') else 'ws'}://{found['host']}{port}{prefix}/ws"

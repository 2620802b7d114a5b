"""Messages as text, and text from the arbiter as it may be shown."""

from __future__ import annotations

import contextlib
import json
import re
import sys
from typing import Any

from ._errors import RefusedError

PROTOCOL = 1

Message = dict[str, Any]

#: The fields that this SDK cannot do without, for each type of message that it knows.
_REQUIRED_FIELDS: dict[str, dict[str, type]] = {
    "welcome": {"name": str, "resumed": list},
    "game_start": {"game_id": str, "clock": dict, "moves": list},
    "turn": {"game_id": str, "game": str, "ply": int, "seat": int, "state": object, "time_ms": int},
    "game_over": {"game_id": str, "reason": str, "detail": str},
    "error": {"code": str, "message": str},
}
_UNSAFE_CHARACTERS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def encode(message: Message) -> str:
    """One line of JSON. Half a surrogate pair, which the arbiter would refuse, becomes a question mark."""
    text = json.dumps(message, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="replace").decode()


def decode(text: str | bytes) -> Message:
    """Reads one message from the arbiter, of any type. Raises `ValueError` if it is none."""
    message = json.loads(text)
    if not isinstance(message, dict) or not isinstance(message.get("type"), str):
        raise ValueError("expected one JSON object with a `type`")
    for field, kind in _REQUIRED_FIELDS.get(message["type"], {}).items():
        if field not in message or not isinstance(message[field], kind):
            raise ValueError(f"bad `{message['type']}` message: `{field}` is missing or of the wrong type")
    return message


def is_permanent(error: Message) -> bool:
    """Whether an `error` message means that connecting again is of no use."""
    return error["code"] in ("unauthorized", "bad_hello", "unsupported_protocol")


def refusal(error: Message) -> RefusedError:
    """The exception for an `error` message that turns the bot away."""
    remedy = " (a token goes in FAIRPLY_TOKEN)" if error["code"] == "unauthorized" else ""
    return RefusedError(printable(f"the arbiter refused the bot ({error['code']}): {error['message']}{remedy}"))


def printable(text: str) -> str:
    """`text` with everything that could control a terminal or reorder a line spelled out."""
    return _UNSAFE_CHARACTERS.sub(lambda found: ascii(found[0])[1:-1], text)


def notice(*lines: str) -> None:
    """Writes lines to stderr, unless that is closed."""
    with contextlib.suppress(OSError, ValueError, AttributeError):
        sys.stderr.write("".join(printable(line) + "\n" for line in lines))
        sys.stderr.flush()

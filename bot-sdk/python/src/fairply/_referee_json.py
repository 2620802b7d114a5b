"""A referee's answer as a line, or the reason why it cannot be one."""

from __future__ import annotations

import json
import math
import reprlib
from typing import Any

from ._wire import Message

_MAX_LINE_BYTES = 1 << 20
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


class BadAnswer(Exception):
    """The game gave something that the arbiter cannot be sent. A traceback would not show the game's code."""


def line_of(answer: Message) -> bytes:
    try:
        line = _encode(answer).encode(errors="replace") + b"\n"
    except (TypeError, ValueError) as error:
        causes = (_find_cause(value, field, ()) for field, value in answer.items())
        remedy = "use only dicts, lists, tuples, strings, finite numbers, booleans and None"
        raise BadAnswer(f"{next(filter(None, causes), error)}, which JSON cannot hold; {remedy}") from None
    if len(line) > _MAX_LINE_BYTES:
        largest = max(answer, key=lambda field: len(_encode(answer[field])))
        raise BadAnswer(f"the answer has {len(line)} bytes, and a line may have 1 MiB; make `{largest}` smaller")
    return line


def _find_cause(value: Any, path: str, parents: tuple[int, ...]) -> str | None:
    """Describes the first part of `value` that is not JSON. `parents` are the ids of the containers around it."""
    if _is_scalar(value):
        return None
    if id(value) in parents:
        return f"`{path}` is a container inside itself"
    if isinstance(value, dict):
        for key in value:
            if not _is_scalar(key):
                return f"`{path}` has the key {reprlib.repr(key)}"
        parts = [(f"{path}.{key}", part) for key, part in value.items()]
    elif isinstance(value, (list, tuple)):
        parts = [(f"{path}[{index}]", part) for index, part in enumerate(value)]
    else:
        return f"`{path}` is the {type(value).__name__} {reprlib.repr(value)}"
    return next(filter(None, (_find_cause(part, inner, (*parents, id(value))) for inner, part in parts)), None)


def _is_scalar(value: Any) -> bool:
    return value is None or isinstance(value, (str, int)) or (isinstance(value, float) and math.isfinite(value))

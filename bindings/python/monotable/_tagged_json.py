"""Python's values as the core's tagged JSON, and back. The core judges whether they fit."""

from __future__ import annotations

import json
import math
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable, Mapping
from collections.abc import Set as AbstractSet
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from ._native import tag_key
from ._results import Error, Page, failure
from ._terms import Term

_DEEPEST = 48
_LARGEST_SAFE_INTEGER = 2**53 - 1


class Prepared:
    """What `prepare` has made already."""

    def __init__(self, content: object) -> None:
        self.content = content


def _tag(name: str, *terms: object) -> object:
    return {tag_key: [name, *terms]}


def _prepare_number(value: float | Decimal) -> object:
    if not (value.is_finite() if isinstance(value, Decimal) else math.isfinite(value)):
        return _tag("unfit", f"{value} cannot be stored")
    if isinstance(value, Decimal):
        return _tag("number", str(value))
    return _tag("unsafe", repr(float(value))) if abs(value) > _LARGEST_SAFE_INTEGER else value


def _prepare_members(members: Mapping[object, object], depth: int) -> object:
    prepared = {}
    for name, one in members.items():
        if not isinstance(name, str):
            return _tag("unfit", "the keys of a dict must be strings")
        prepared[name] = one if type(one) in (str, int) else prepare(one, depth)
    return prepared


def prepare(value: object, depth: int = 0) -> object:
    """A deep copy, of only the types that JSON has."""
    if value is None or isinstance(value, str | int):
        return value
    if depth > _DEEPEST:
        return _tag("unfit", "this is nested too deeply, or holds itself")
    if isinstance(value, list | tuple):
        return [prepare(one, depth + 1) for one in value]
    if isinstance(value, dict | Mapping):
        return _prepare_members(value, depth + 1)
    if isinstance(value, float | Decimal):
        return _prepare_number(value)
    if isinstance(value, Prepared):
        return value.content
    if isinstance(value, Term):
        return _tag(value.name, *(prepare(one, depth + 1) for one in value.terms))
    if isinstance(value, datetime):
        if value.utcoffset() is None:
            return _tag("unfit", "a datetime needs a time zone")
        return _tag("time", value.astimezone(UTC).isoformat())
    if isinstance(value, bytes | bytearray):
        return _tag("bytes", b2a_base64(value, newline=False).decode())
    if isinstance(value, AbstractSet):
        return _tag("set", [prepare(one, depth + 1) for one in value])
    return _tag("unfit", f"an instance of {type(value).__name__} cannot be stored")


def prepare_each(values: Iterable[object]) -> Prepared:
    """Copies each before it asks for the next, as a generator may give one dict again and again."""
    return Prepared([prepare(one) for one in values])


_encoder = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def encode(value: object) -> bytes:
    try:
        return _encoder.encode(prepare(value)).encode()
    except UnicodeEncodeError:
        raise failure("invalid_value", "a string has half of a surrogate pair") from None


_revivers: dict[str, Callable[[Any], object]] = {
    "time": datetime.fromisoformat,
    "number": Decimal,
    "float": float,
    "bytes": a2b_base64,
    "set": set,
    "page": lambda members: Page(**members),
    "error": lambda details: Error(**details),
}


def _revive(parsed: dict[str, Any]) -> object:
    if tag_key not in parsed:
        return parsed
    name, content = parsed[tag_key]
    return _revivers[name](content)


decode: Callable[[str], Any] = json.JSONDecoder(object_hook=_revive).decode

"""Each call's logic, written once for blocking and for asynchronous use.

A call is a generator. It yields each request, is sent that request's result or thrown its error,
and returns the call's own result.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator, Mapping
from enum import Enum
from typing import Any

from ._results import Error, Page

Request = dict[str, Any]
Steps = Generator[Request, Any, Any]

_MOST_EDITS = 100
#: How a write with no outcome fails, if it is not the repeat of an earlier call.
_CODES_OF_FIRST_CALL = ("stale_revision", "not_found", "condition_failed")


def once(request: Request, finish: Callable[[Any], object] | None = None) -> Steps:
    result = yield request
    return finish(result) if finish else result


def _parts_of(value: object) -> list[object]:
    """The value and all the dicts and lists within it."""
    if not isinstance(value, dict | list):
        return []
    members = value.values() if isinstance(value, dict) else value
    return [value, *(part for member in members for part in _parts_of(member))]


def _outcome_of(item: object, change: Callable[[Any], object]) -> object:
    """What the function returns, unless that is only a part of the item, as from a `pop`."""
    earlier_parts = _parts_of(item)
    returned = change(item)
    if isinstance(returned, Awaitable):
        raise TypeError("the function given to modify cannot be asynchronous")
    if isinstance(returned, Mapping):
        is_part = any(returned is part for part in earlier_parts + _parts_of(item))
        return item if is_part else dict(returned)
    if hasattr(returned, "__dict__") and not isinstance(returned, Enum):
        raise TypeError("the function given to modify must edit its dict, or return another")
    return item


def _fail_unless_repeat(failure: Exception, write: Request) -> Steps:
    """A repeat can be ruled out by its own first run, so the receipt has the last word."""
    if not write["options"].get("idempotency_key"):
        raise failure
    try:
        return (yield {**write, "edit": {}})
    except Error as error:
        if error.code not in _CODES_OF_FIRST_CALL:
            raise
    raise failure


def modify(
    name: str, key: object, change: Callable[[Any], object], options: Mapping[str, Any]
) -> Steps:
    reading = {"consistent": True, "timeout": options.get("timeout"), "usage": options.get("usage")}
    read = {"op": "get", "name": name, "mode": "edit", "input": key, "options": reading}
    write = {"op": "modify", "name": name, "input": key, "options": options}
    for attempt in range(1, _MOST_EDITS + 1):
        try:
            edit = yield read
            edit["item"] = _outcome_of(edit["item"], change)
        except Exception as failure:  # noqa: BLE001 - the function may raise anything
            return (yield from _fail_unless_repeat(failure, write))
        try:
            return (yield {**write, "edit": edit})
        except Error as error:
            if error.code != "stale_revision" or attempt == _MOST_EDITS:
                raise
    return None


def next_page(request: Request, page: Page[Any]) -> Request | None:
    remaining = getattr(page, "remaining", None)
    if page.cursor is None or remaining == 0:
        return None
    return {**request, "options": {**request["options"], "cursor": page.cursor, "limit": remaining}}

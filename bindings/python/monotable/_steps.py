"""Each call's logic, written once for blocking and for asynchronous use.

A call is a generator. It yields each request, is sent that request's result or thrown its error,
and returns the call's own result.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Generator, Mapping
from typing import Any

from ._results import Error, Page
from ._tagged_json import prepare

Request = dict[str, Any]
Steps = Generator[Request, Any, Any]

_MOST_EDITS = 100


def once(request: Request, finish: Callable[[Any], object] | None = None) -> Steps:
    result = yield request
    return finish(result) if finish else result


def modify(
    name: str, key: object, change: Callable[[Any], object], options: Mapping[str, Any]
) -> Steps:
    reading = {"consistent": True, "timeout": options.get("timeout"), "usage": options.get("usage")}
    for attempt in range(1, _MOST_EDITS + 1):
        edit = yield {"op": "get", "name": name, "mode": "edit", "input": key, "options": reading}
        before = prepare(edit["item"])
        returned = change(edit["item"])
        if isinstance(returned, Awaitable):
            raise TypeError("the function given to modify cannot be asynchronous")
        if isinstance(returned, dict) and prepare(edit["item"]) == before:
            edit["item"] = returned
        try:
            return (
                yield {"op": "modify", "name": name, "input": key, "edit": edit, "options": options}
            )
        except Error as error:
            if error.code != "stale_revision" or attempt == _MOST_EDITS:
                raise
    return None


def next_page(request: Request, page: Page[Any]) -> Request | None:
    remaining = getattr(page, "remaining", None)
    if page.cursor is None or remaining == 0:
        return None
    return {**request, "options": {**request["options"], "cursor": page.cursor, "limit": remaining}}

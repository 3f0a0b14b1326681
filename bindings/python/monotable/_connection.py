"""Requests to the core, which block or are awaited."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any, Self

from . import _native
from ._results import Error, failure
from ._steps import Request, Steps, next_page
from ._tagged_json import decode, encode


def _refuse_in_patch(value: object) -> None:
    kind = type(value).__name__
    raise failure("invalid_value", f"JSON cannot carry a {kind}, so a patch cannot; use set")


def for_core(options: Mapping[str, Any]) -> dict[str, Any]:
    given = dict(options)
    if isinstance(given.get("patch"), bytes):
        given["patch"] = given["patch"].decode()
    if isinstance(given.get("patch"), dict | list):
        given["patch"] = json.dumps(given["patch"], default=_refuse_in_patch)
    return given


class Connection:
    """One client of the core, which the views for all of its tenants share."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        settings = {
            name: os.fspath(one) if isinstance(one, os.PathLike) else one
            for name, one in options.items()
        }
        engine = os.path.join(os.path.dirname(__file__), "dynoxide")
        self._client, text = _native.open(encode(settings), engine)
        reply = decode(text)
        if "error" in reply:
            raise reply["error"]
        self.entities: list[str] = reply["result"]["entities"]
        self.patterns: list[str] = reply["result"]["patterns"]

    def client(self) -> _native.Client:
        client = self._client
        if client is None:
            raise failure("cancelled", "the client is closed")
        return client

    def close(self) -> None:
        self._client = None


class Caller:
    """Makes a view's calls, and blocks until each has ended."""

    def __init__(self, connection: Connection, tenants: tuple[str, ...] = ()) -> None:
        self.connection = connection
        self.tenants = tenants

    def for_tenant(self, tenant: object) -> Self:
        if not isinstance(tenant, str) or not tenant:
            raise failure("wrong_tenant", "a tenant's name must be a string that is not empty")
        return type(self)(self.connection, (*self.tenants, tenant))

    def run(self, steps: Steps) -> Any:
        try:
            request = next(steps)
            while True:
                try:
                    result = self._call(request)
                except Error as error:
                    request = steps.throw(error)
                else:
                    request = steps.send(result)
        except StopIteration as end:
            return end.value

    def iterate(self, first: Request) -> Any:
        request: Request | None = first
        while request:
            page = self._call(request)
            yield from page.items
            request = next_page(request, page)

    def _call(self, request: Request) -> Any:
        return self._settle(request, self.connection.client().call(self._text_of(request)))

    def _text_of(self, request: Request) -> bytes:
        options = for_core(request.get("options", {}))
        whole = {
            **request,
            "options": options,
            "tenants": [*self.tenants, *request.get("tenants", ())],
        }
        if options.pop("usage", None) is not None:
            whole["usage"] = True
        return encode(whole)

    @staticmethod
    def _settle(request: Request, text: str) -> Any:
        reply = decode(text)
        for name, amount in reply.get("usage", {}).items():
            total = request["options"]["usage"]
            setattr(total, name, getattr(total, name) + amount)
        if "error" in reply:
            raise reply["error"]
        return reply["result"]

"""What calls give, apart from items, which are dicts."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from types import SimpleNamespace
from typing import Any, Generic, Literal, TypedDict, TypeVar

Item = TypeVar("Item")


class Fault(TypedDict):
    """One input of some bulk work that failed."""

    index: int
    error: Error


class Error(Exception):
    """Test `code`, such as "stale_revision", and not the message."""

    code: str
    #: Whether the same call can safely be made again, and may then succeed.
    retryable = False
    entity: str | None = None
    #: A path such as `lines[2].quantity`.
    field: str | None = None
    aws_type: str | None = None
    request_id: str | None = None
    #: For `read_budget_exceeded`: where to go on.
    cursor: str | None = None
    #: In a transaction, the position of the command that failed.
    command_index: int | None = None
    #: For `incomplete`: the inputs that failed, and the first that was never tried.
    unfinished: Sequence[Fault] = ()
    stopped_at: int | None = None

    def __init__(self, message: str, **details: object) -> None:
        super().__init__(message)
        vars(self).update(details)


def failure(code: str, cause: str) -> Error:
    return Error(f"{cause} [{code}]", code=code)


class Undecodable(TypedDict):
    key: dict[str, Any]
    error: Error


class Page(SimpleNamespace, Generic[Item]):
    items: list[Item]
    #: None on the last page.
    cursor: str | None = None
    back_cursor: str | None = None
    undecodable: Sequence[Undecodable] = ()


class Change(SimpleNamespace):
    kind: Literal["created", "updated", "erased", "expired"]
    entity: str
    #: The same whenever this record is delivered, so it suits `idempotency_key`.
    id: str
    sequence: str
    at: datetime
    #: The stored primary key.
    key: dict[str, Any]
    before: dict[str, Any] | None = None
    after: dict[str, Any] | None = None
    #: Why `before` or `after` is None, if it does not fit the entity.
    error: Error | None = None


class ChangePage(SimpleNamespace):
    changes: list[Change]
    position: str
    is_idle: bool


class Preview(SimpleNamespace):
    operation: str
    body: str


class Usage(SimpleNamespace):
    """Pass one to calls, and they add what they cost."""

    requests = 0
    retries = 0
    read_units = 0.0
    write_units = 0.0
    items_read = 0
    hedges = 0
    cache_hits = 0
    #: How many items' cascades or copies were left for `settle`.
    unsettled = 0

"""The keyword arguments of calls."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import Any, Generic, TypedDict, TypeVar

from ._results import Usage
from ._terms import Test

Where = TypeVar("Where")
Set = TypeVar("Set")
Add = TypeVar("Add")
Name = TypeVar("Name")
Bound = TypeVar("Bound")


class OpenOptions(TypedDict, total=False):
    #: The schema file. By default it is monotable.yaml.
    schema: str | PathLike[str]
    #: A database file for the local engine, or ":memory:". A new one gets the table.
    local: str | PathLike[str] | None
    #: The table's deployed name.
    table: str | None
    tenant: str
    region: str | None
    endpoint: str | None
    profile: str | None
    ca_bundle: str | PathLike[str] | None
    proxy: str | None
    keyring: str | PathLike[str] | None
    cursor_secrets: Sequence[str]
    allow_scans: bool
    gather_gets: bool
    hedge_reads: bool
    cache_bytes: int
    max_attempts: int
    max_fan_out: int
    #: In seconds, for each attempt.
    request_timeout: float
    #: A seed, by which the local engine fails and lags as DynamoDB may.
    faults: int


class CallOptions(TypedDict, total=False):
    #: In seconds, retries included.
    timeout: float | None
    usage: Usage


class BulkOptions(CallOptions, total=False):
    concurrency: int
    #: Capacity units a second.
    capacity: float


class OnceOptions(CallOptions, total=False):
    idempotency_key: str | None
    exactly_once: bool


class GetOptions(CallOptions, Generic[Name], total=False):
    consistent: bool
    #: For a get: accepts an item from the cache that is up to this many seconds old.
    max_age: float
    #: The result then has only these fields.
    select: Sequence[Name]


class WriteOptions(OnceOptions, Generic[Where], total=False):
    when: Where | Test[Where]


class CheckOptions(WriteOptions[Where], total=False):
    must_exist: bool


class DeleteOptions(CheckOptions[Where], total=False):
    return_old: bool


class Changes(TypedDict, Generic[Set, Add, Name], total=False):
    set: Set
    #: Adds to a number, to a set, or to the end of a list.
    add: Add
    prepend: Add
    #: Takes members out of a set.
    discard: Add
    #: Fields, or paths within them.
    remove: Sequence[Name | tuple[str | int, ...]]


class UpdateOptions(
    WriteOptions[Where], Changes[Set, Add, Name], Generic[Where, Set, Add, Name], total=False
):
    #: A JSON merge patch, and the only fields that it may change.
    patch: str | bytes | dict[str, Any]
    patchable: Sequence[Name]
    return_old: bool


class MatchOptions(TypedDict, Generic[Where, Bound], total=False):
    where: Where | Test[Where]
    limit: int | None
    index: str
    at_least: Bound | None
    at_most: Bound | None
    greater_than: Bound | None
    less_than: Bound | None
    begins_with: str | bytes | None
    reverse: bool
    #: For a scan.
    segments: int
    segment: int


class ReadOptions(
    MatchOptions[Where, Bound], GetOptions[Name], Generic[Where, Bound, Name], total=False
):
    cursor: str | None
    #: Reads the page before this cursor.
    before: str | None
    read_budget: int
    list_undecodable: bool
    #: Gives each item its parent by this link, as `_parent`.
    parent: str


class DeleteAllOptions(MatchOptions[Where, Bound], BulkOptions, total=False):
    pass


class UpdateAllOptions(
    DeleteAllOptions[Where, Bound],
    Changes[Set, Add, Name],
    Generic[Where, Bound, Set, Add, Name],
    total=False,
):
    pass

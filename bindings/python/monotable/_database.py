from __future__ import annotations

import json
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar, Unpack, cast

from ._connection import Caller, Connection, for_core
from ._entities import Entity, ItemMethods, Read
from ._options import BulkOptions, CallOptions, OnceOptions, OpenOptions
from ._results import Change, ChangePage, Preview, failure
from ._steps import Request, once
from ._tagged_json import Prepared, prepare

Entities = TypeVar("Entities")
Patterns = TypeVar("Patterns")
Commands = TypeVar("Commands")
Results = TypeVar("Results")
Shown = TypeVar("Shown")
Changed = TypeVar("Changed")
Polled = TypeVar("Polled")
Count = TypeVar("Count")
Done = TypeVar("Done")


class Names:
    """Entities or patterns, as attributes or, for any name, by subscript."""

    def __init__(self, names: Iterable[str], make: Callable[[str], object]) -> None:
        vars(self).update((name, make(name)) for name in names)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


class Command:
    """A get or a write that has not been sent. It keeps what its arguments were when it was made."""

    def __init__(self, request: Request, tenants: tuple[str, ...]) -> None:
        self.request = {
            **request,
            "input": Prepared(prepare(request["input"])),
            "options": {
                name: Prepared(prepare(one)) for name, one in for_core(request["options"]).items()
            },
        }
        self.tenants = tenants


def _group(operation: str, given: Iterable[object], options: Mapping[str, object]) -> Request:
    """A command stays within its own tenant, whichever view sends it."""
    requests = []
    tenants: set[str] = set()
    for command in given:
        if not isinstance(command, Command):
            raise failure(
                "invalid_command",
                "this takes commands from db.commands; those of db.entities are sent at once",
            )
        requests.append(command.request)
        tenants.update(command.tenants)
    return {"op": operation, "input": requests, "options": options, "tenants": tenants}


class _View(Generic[Entities, Patterns, Commands, Results, Shown, Changed, Polled, Count, Done]):
    def __init__(self, caller: Caller, owns_connection: bool = False) -> None:
        self._caller = caller
        self._owns_connection = owns_connection

    def _run(
        self,
        operation: str,
        given: object,
        options: Mapping[str, object],
        finish: Callable[[Any], object] | None = None,
    ) -> Any:
        return self._caller.run(once({"op": operation, "input": given, "options": options}, finish))

    # These are made on first use, which keeps a view for each request's tenant cheap.
    @cached_property
    def entities(self) -> Entities:
        caller = self._caller
        return cast(Entities, Names(caller.connection.entities, lambda name: Entity(caller, name)))

    @cached_property
    def patterns(self) -> Patterns:
        caller = self._caller
        return cast(
            Patterns, Names(caller.connection.patterns, lambda name: Read(caller, "pattern", name))
        )

    @cached_property
    def commands(self) -> Commands:
        """The same gets and writes, unsent, for `transaction`, `batch` and `show`."""
        return cast(
            Commands,
            Names(
                self._caller.connection.entities,
                lambda name: ItemMethods(partial(Command, tenants=self._caller.tenants), name),
            ),
        )

    def for_tenant(self, tenant: str) -> Self:
        return type(self)(self._caller.for_tenant(tenant))

    def transaction(
        self, commands: Iterable[Command], /, **options: Unpack[OnceOptions]
    ) -> Results:
        return cast(Results, self._caller.run(once(_group("transaction", commands, options))))

    def batch(self, commands: Iterable[Command], /, **options: Unpack[BulkOptions]) -> Results:
        return cast(Results, self._caller.run(once(_group("batch", commands, options))))

    def show(self, command: Command | list[Command], /) -> Shown:
        """The first request of a command, or of a transaction of several. It sends nothing."""
        request = _group("transaction", command if isinstance(command, list) else [command], {})
        if not isinstance(command, list):
            request.update(command.request)
        return cast(
            Shown, self._caller.run(once({**request, "show": True}, lambda shown: Preview(**shown)))
        )

    def changes_in(
        self,
        event: Mapping[str, Any] | str,
        /,
        entities: Sequence[str] | None = None,
        **options: Unpack[CallOptions],
    ) -> Changed:
        """The changes in a Lambda event from the table's stream."""
        text = event if isinstance(event, str) else json.dumps(event)
        return cast(
            Changed, self._run("changes_in", text, {**options, "entities": entities}, _changes)
        )

    def read_changes(
        self,
        position: str,
        /,
        entities: Sequence[str] | None = None,
        **options: Unpack[CallOptions],
    ) -> Polled:
        """`position` is "oldest", "newest", or what an earlier call gave."""
        return cast(
            Polled,
            self._run("read_changes", position, {**options, "entities": entities}, _change_page),
        )

    def create_table(self, **options: Unpack[CallOptions]) -> Done:
        return cast(Done, self._run("create_table", None, options))

    def settle(self, **options: Unpack[CallOptions]) -> Count:
        return cast(Count, self._run("settle", None, options))

    def erase_tenant(self, tenant: str, /, **options: Unpack[BulkOptions]) -> Count:
        return cast(Count, self._run("erase_tenant", tenant, options))

    def _close(self) -> None:
        if self._owns_connection:
            self._caller.connection.close()


def _changes(listed: list[dict[str, Any]]) -> list[Change]:
    return [Change(**one) for one in listed]


def _change_page(page: dict[str, Any]) -> ChangePage:
    return ChangePage(**{**page, "changes": _changes(page["changes"])})


class Database(
    _View[Entities, Patterns, Commands, list[Any], Preview, list[Change], ChangePage, int, None]
):
    """A table whose calls block. Any number of threads may share it."""

    def close(self) -> None:
        """Ends the client, for its tenants' views too. On such a view it does nothing."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self._close()


class AsyncDatabase(
    _View[
        Entities,
        Patterns,
        Commands,
        Awaitable[list[Any]],
        Awaitable[Preview],
        Awaitable[list[Change]],
        Awaitable[ChangePage],
        Awaitable[int],
        Awaitable[None],
    ]
):
    """A table whose calls are awaited."""

    async def close(self) -> None:
        """Ends the client, for its tenants' views too. On such a view it does nothing."""
        self._close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *details: object) -> None:
        self._close()


def _connect(kind: type[Caller], options: OpenOptions) -> Caller:
    caller = kind(Connection({name: one for name, one in options.items() if name != "tenant"}))
    # A tenant that is None by mistake must not give the whole table.
    return caller.for_tenant(options["tenant"]) if "tenant" in options else caller


def open(**options: Unpack[OpenOptions]) -> Database[Any, Any, Any]:
    return Database(_connect(Caller, options), owns_connection=True)


async def open_async(**options: Unpack[OpenOptions]) -> AsyncDatabase[Any, Any, Any]:
    from asyncio import to_thread

    from ._awaiting import AwaitingCaller

    return AsyncDatabase(await to_thread(_connect, AwaitingCaller, options), owns_connection=True)

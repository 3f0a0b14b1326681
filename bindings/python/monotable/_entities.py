"""The methods of entities and patterns. Each only says which request it is.

A blocking client, an asynchronous one and `commands` share these classes, so what a call gives is
a type parameter, such as `One`. `monotable generate python` fills them all in.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar, TypeVarTuple, Unpack, cast

from . import _steps
from ._options import (
    Add,
    Bound,
    BulkOptions,
    CheckOptions,
    DeleteAllOptions,
    DeleteOptions,
    GetOptions,
    Name,
    ReadOptions,
    Set,
    UpdateAllOptions,
    UpdateOptions,
    Where,
    WriteOptions,
)
from ._tagged_json import prepare_each

if TYPE_CHECKING:
    from ._connection import Caller

Item = TypeVar("Item")
New = TypeVar("New")
Key = TypeVar("Key")
Lookup = TypeVar("Lookup")
One = TypeVar("One")
Maybe = TypeVar("Maybe")
Several = TypeVar("Several")
Count = TypeVar("Count")
Result = TypeVar("Result")
Items = TypeVar("Items")
Query = TypeVar("Query")
Scan = TypeVar("Scan")
Keys = TypeVarTuple("Keys")


class Read(Generic[Where, Bound, Set, Add, Name, Result, Items, Count, *Keys]):
    """A query, a scan or a pattern. Its one argument is the key, if that has any fields."""

    def __init__(self, caller: Caller, operation: str, name: str) -> None:
        self._caller = caller
        self._subject = {"op": operation, "name": name}

    def _request(
        self, mode: str, key: tuple[object, ...], options: Mapping[str, object]
    ) -> _steps.Request:
        if len(key) > (0 if self._subject["op"] == "scan" else 1):
            raise TypeError("options are keyword arguments, and a scan takes no key")
        return {
            **self._subject,
            "mode": mode,
            "input": key[0] if key else {},
            "options": options,
        }

    def _run(self, mode: str, key: tuple[object, ...], options: Mapping[str, object]) -> Any:
        return self._caller.run(_steps.once(self._request(mode, key, options)))

    def __call__(self, *key: *Keys, **options: Unpack[ReadOptions[Where, Bound, Name]]) -> Result:
        return cast(Result, self._run("", key, options))

    def iterate(self, *key: *Keys, **options: Unpack[ReadOptions[Where, Bound, Name]]) -> Items:
        """Reads page after page, as the items are asked for."""
        return cast(Items, self._caller.iterate(self._request("iterate", key, options)))

    def count(self, *key: *Keys, **options: Unpack[ReadOptions[Where, Bound, Name]]) -> Count:
        return cast(Count, self._run("count", key, options))

    def update_all(
        self,
        *key: *Keys,
        **options: Unpack[UpdateAllOptions[Where, Bound, Set, Add, Name]],
    ) -> Count:
        return cast(Count, self._run("update_all", key, options))

    def delete_all(self, *key: *Keys, **options: Unpack[DeleteAllOptions[Where, Bound]]) -> Count:
        return cast(Count, self._run("delete_all", key, options))


class ItemMethods(Generic[New, Key, Lookup, Where, Set, Add, Name, One, Maybe]):
    """What can be done to one item."""

    def __init__(self, submit: Callable[[_steps.Request], object], name: str) -> None:
        self._submit = submit
        self._name = name

    def _send(
        self, operation: str, given: object, options: Mapping[str, object], mode: str = ""
    ) -> Any:
        return self._submit(
            {"op": operation, "name": self._name, "mode": mode, "input": given, "options": options}
        )

    def get(self, key: Lookup, /, **options: Unpack[GetOptions[Name]]) -> Maybe:
        return cast(Maybe, self._send("get", key, options))

    def create(self, item: New, /, **options: Unpack[WriteOptions[Where]]) -> One:
        return cast(One, self._send("create", item, options))

    def put(self, item: New, /, **options: Unpack[WriteOptions[Where]]) -> One:
        return cast(One, self._send("put", item, options))

    def replace(self, item: New, /, **options: Unpack[WriteOptions[Where]]) -> One:
        return cast(One, self._send("replace", item, options))

    def update(self, key: Key, /, **options: Unpack[UpdateOptions[Where, Set, Add, Name]]) -> One:
        return cast(One, self._send("update", key, options))

    def upsert(self, key: Key, /, **options: Unpack[UpdateOptions[Where, Set, Add, Name]]) -> One:
        return cast(One, self._send("upsert", key, options))

    def move(
        self, key: Key, /, **options: Unpack[UpdateOptions[Where, Mapping[Name, object], Add, Name]]
    ) -> One:
        """An update that may change the primary key."""
        return cast(One, self._send("move", key, options))

    def delete(self, key: Key, /, **options: Unpack[DeleteOptions[Where]]) -> Maybe:
        """Gives an item only with `return_old`."""
        return cast(Maybe, self._send("delete", key, options))

    def check(self, key: Key, /, **options: Unpack[CheckOptions[Where]]) -> Maybe:
        """In a transaction, requires the item to pass, and by default to exist."""
        return cast(Maybe, self._send("check", key, options))


class Entity(
    ItemMethods[New, Key, Lookup, Where, Set, Add, Name, One, Maybe],
    Generic[New, Key, Lookup, Where, Set, Add, Name, One, Maybe, Item, Several, Count, Query, Scan],
):
    def __init__(self, caller: Caller, name: str) -> None:
        super().__init__(lambda request: caller.run(_steps.once(request)), name)
        self._caller = caller
        self.query = cast(Query, Read(caller, "query", name))
        self.scan = cast(Scan, Read(caller, "scan", name))

    def modify(
        self, key: Key, change: Callable[[Item], object], /, **options: Unpack[WriteOptions[Where]]
    ) -> One:
        """Reads the item, lets `change` edit it or return another, and writes it.

        It does so again if another writer came between.
        """
        return cast(One, self._caller.run(_steps.modify(self._name, key, change, options)))

    def get_all(
        self, keys: Iterable[Key], /, consistent: bool = False, **options: Unpack[BulkOptions]
    ) -> Several:
        return cast(
            Several,
            self._send("get_all", prepare_each(keys), {**options, "consistent": consistent}),
        )

    def put_all(self, items: Iterable[New], /, **options: Unpack[BulkOptions]) -> Count:
        return cast(Count, self._send("write_all", prepare_each(items), options, "put"))

    def create_all(self, items: Iterable[New], /, **options: Unpack[BulkOptions]) -> Count:
        return cast(Count, self._send("write_all", prepare_each(items), options, "create"))

    def delete_all(self, keys: Iterable[Key], /, **options: Unpack[BulkOptions]) -> Count:
        return cast(Count, self._send("write_all", prepare_each(keys), options, "delete"))

"""The parts of conditions and changes.

They are instances of a class, so that nothing parsed from JSON can pass for one.
"""

from __future__ import annotations

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Generic, Never, TypeVar

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Term:
    def __init__(self, name: str, *terms: object) -> None:
        self.name = name
        self.terms = terms

    def __bool__(self) -> bool:
        raise TypeError("`and`, `or` and `not` would drop a test; use all_of, any_of and not_")


class Test(Term, Generic[T_co]):
    """A test of a value, or of an item."""


class Computed(Term, Generic[T_co]):
    """A value that DynamoDB works out."""


class Place(Test[Never], Computed[Never]):
    """Another field, or the members of this one."""


def ne(value: T | Place) -> Test[T]:
    return Test("ne", value)


def lt(value: T | Place) -> Test[T]:
    return Test("lt", value)


def le(value: T | Place) -> Test[T]:
    return Test("le", value)


def gt(value: T | Place) -> Test[T]:
    return Test("gt", value)


def ge(value: T | Place) -> Test[T]:
    return Test("ge", value)


def between(low: T | Place, high: T | Place) -> Test[T]:
    return Test("between", low, high)


def one_of(*choices: T) -> Test[T]:
    return Test("one_of", *choices)


def begins_with(prefix: str | bytes) -> Test[Never]:
    return Test("begins_with", prefix)


def contains(part: object) -> Test[Never]:
    """A string has this part, or a set or list this element."""
    return Test("contains", part)


def exists() -> Test[Never]:
    return Test("exists")


def size(test: int | Test[int]) -> Test[Never]:
    return Test("size", test)


def not_(test: T | Test[T]) -> Test[T]:
    return Test("not", test)


def all_of(*tests: T | Test[T]) -> Test[T]:
    return Test("all_of", *tests)


def any_of(*tests: T | Test[T]) -> Test[T]:
    return Test("any_of", *tests)


def inside(members: Mapping[Any, object]) -> Place:
    """Tests of, or changes to, the members of a structure, map or list."""
    return Place("inside", {str(name): one for name, one in members.items()})


def field(name: str, *steps: str | int) -> Place:
    return Place("field", name, *steps)


def plus(left: float | Decimal | Place, right: float | Decimal | Place) -> Computed[int]:
    return Computed("plus", left, right)


def minus(left: float | Decimal | Place, right: float | Decimal | Place) -> Computed[int]:
    return Computed("minus", left, right)


def if_absent(value: T | Place) -> Computed[T]:
    return Computed("if_absent", value)

"""The operators that need all their operands. Each returns None for operands that it does not take."""

import operator
from collections.abc import Callable
from typing import NamedTuple

from condor.v1 import expression_pb2 as pb
from condor.values import Json, equal, type_of


class Operator(NamedTuple):
    spelling: str
    arity: int
    takes: str
    apply: Callable[..., bool | int | None]


def _equals(left: Json, right: Json) -> bool | None:
    is_comparable = left is None or right is None or type_of(left) == type_of(right)
    return equal(left, right) if is_comparable else None


def _not(value: Json) -> bool | None:
    return not value if isinstance(value, bool) else None


def _ordering(spelling: str, holds: Callable[[Json, Json], bool]) -> Operator:
    def apply(left: Json, right: Json) -> bool | None:
        return holds(left, right) if type_of(left) == type_of(right) in ("number", "string") else None

    return Operator(spelling, 2, "two numbers or two strings", apply)


def _contains(whole: Json, part: Json) -> bool | None:
    if not isinstance(whole, list):
        return part in whole if isinstance(whole, str | dict) and isinstance(part, str) else None
    # `"5" in [5]` must fail, not read as false.
    types = {type_of(item) for item in whole if item is not None}
    is_comparable = part is None or not types or type_of(part) in types
    return any(equal(item, part) for item in whole) if is_comparable else None


def _length(value: Json) -> int | None:
    return len(value) if isinstance(value, str | list | dict) else None


def _is_empty(value: Json) -> bool | None:
    return not value if value is None or _length(value) is not None else None


_ALIKE = "two values of one type, or anything and null"

OPERATORS: dict[int, Operator] = {
    pb.OP_NOT: Operator("!", 1, "a boolean", _not),
    pb.OP_EQ: Operator("==", 2, _ALIKE, _equals),
    pb.OP_NE: Operator("!=", 2, _ALIKE, lambda left, right: _not(_equals(left, right))),
    pb.OP_LT: _ordering("<", operator.lt),
    pb.OP_LTE: _ordering("<=", operator.le),
    pb.OP_GT: _ordering(">", operator.gt),
    pb.OP_GTE: _ordering(">=", operator.ge),
    pb.OP_IN: Operator(
        "in",
        2,
        "a value and a list of such values, or a string and a string or object",
        lambda part, whole: _contains(whole, part),
    ),
    pb.OP_CONTAINS: Operator(
        "contains", 2, "a list and a value like its items, or a string or object and a string", _contains
    ),
    pb.OP_IS_EMPTY: Operator("isEmpty", 1, "a string, list, object or null", _is_empty),
    pb.OP_LENGTH: Operator("length", 1, "a string, list or object", _length),
}

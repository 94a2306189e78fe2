"""Python's operators on the integers of a kernel that is being written."""

import contextlib
from collections.abc import Iterator

from ._source import Source
from ._types import get_width


class Integer:
    """A signed number. A shift to the right keeps the sign, and a comparison gives an i1's name."""

    def __init__(self, source: Source, value: str | int, type: str = "i64") -> None:
        self.source, self.type = source, type
        self.name = value if isinstance(value, str) else source.constant(value, type)

    def _get_name(self, other: "Integer | int") -> str:
        return other.name if isinstance(other, Integer) else self.source.constant(other, self.type)

    def _add(self, op: str) -> "Integer":
        return Integer(self.source, self.source.add(f"{op} : {self.type}"), self.type)

    def _apply(self, op: str, other: "Integer | int") -> "Integer":
        return self._add(f"arith.{op} {self.name}, {self._get_name(other)}")

    def __add__(self, other: "Integer | int") -> "Integer":
        return self._apply("addi", other)

    def __sub__(self, other: "Integer | int") -> "Integer":
        return self._apply("subi", other)

    def __rsub__(self, other: int) -> "Integer":
        return Integer(self.source, other, self.type) - self

    def __mul__(self, other: "Integer | int") -> "Integer":
        return self._apply("muli", other)

    def __floordiv__(self, other: "Integer | int") -> "Integer":
        """For values that are not negative."""
        return self._apply("divui", other)

    def __and__(self, other: "Integer | int") -> "Integer":
        return self._apply("andi", other)

    def __or__(self, other: "Integer | int") -> "Integer":
        return self._apply("ori", other)

    def __xor__(self, other: "Integer | int") -> "Integer":
        return self._apply("xori", other)

    def __lshift__(self, other: "Integer | int") -> "Integer":
        return self._apply("shli", other)

    def __rlshift__(self, other: int) -> "Integer":
        return Integer(self.source, other, self.type) << self

    def __rshift__(self, other: "Integer | int") -> "Integer":
        return self._apply("shrsi", other)

    def __abs__(self) -> "Integer":
        return self.at_least(0 - self)

    def at_least(self, other: "Integer | int") -> "Integer":
        return self._apply("maxsi", other)

    def at_most(self, other: "Integer | int") -> "Integer":
        return self._apply("minsi", other)

    def bit_length(self) -> "Integer":
        return get_width(self.type) - self._add(f"math.ctlz {self.name}")

    def compare(self, predicate: str, other: "Integer | int") -> str:
        return self._add(f"arith.cmpi {predicate}, {self.name}, {self._get_name(other)}").name

    def but(self, condition: str, other: "Integer | int") -> "Integer":
        """Gives `other` where the condition holds, and otherwise this value."""
        return self._add(f"arith.select {condition}, {self._get_name(other)}, {self.name}")

    def to(self, type: str) -> "Integer":
        return Integer(self.source, self.source.convert(self.name, self.type, type), type)

    def to_index(self) -> str:
        return self.source.convert(self.name, self.type, "index")


@contextlib.contextmanager
def loop(count: Integer, state: list[Integer]) -> Iterator[Integer]:
    """Gives the counter. The body reads and sets `state`, which ends as the loop's results."""
    source, types = count.source, [value.type for value in state]
    start, step = (source.constant(bound, count.type) for bound in (0, 1))
    name, results = f"%loop{len(source.lines)}", ", ".join(types)
    head = f"scf.for {name}_i = {start} to {count.name} step {step}"
    if state:
        carried = ", ".join(f"{name}_{i} = {first.name}" for i, first in enumerate(state))
        head = f"{name}:{len(state)} = {head} iter_args({carried}) -> ({results})"
    source.lines.append(f"{head} : {count.type} {{")
    state[:] = (Integer(source, f"{name}_{i}", type) for i, type in enumerate(types))
    yield Integer(source, f"{name}_i", count.type)
    if state:
        source.lines.append(f"scf.yield {', '.join(value.name for value in state)} : {results}")
    source.lines.append("}")
    state[:] = (Integer(source, f"{name}#{i}", type) for i, type in enumerate(types))

"""Python's operators on the i64 values of a kernel that is being written."""

import contextlib
from collections.abc import Iterator

from ._source import Source


class Integer:
    """A signed i64. A shift to the right keeps the sign, and a comparison gives the i1's name."""

    def __init__(self, source: Source, value: str | int) -> None:
        self._source = source
        self.name = value if isinstance(value, str) else source.constant(value, "i64")

    def _get_name(self, other: "Integer | int") -> str:
        return other.name if isinstance(other, Integer) else self._source.constant(other, "i64")

    def _apply(self, op: str, other: "Integer | int") -> "Integer":
        text = f"arith.{op} {self.name}, {self._get_name(other)} : i64"
        return Integer(self._source, self._source.add(text))

    def __add__(self, other: "Integer | int") -> "Integer":
        return self._apply("addi", other)

    def __sub__(self, other: "Integer | int") -> "Integer":
        return self._apply("subi", other)

    def __rsub__(self, other: int) -> "Integer":
        return Integer(self._source, other) - self

    def __mul__(self, other: "Integer | int") -> "Integer":
        return self._apply("muli", other)

    def __floordiv__(self, other: int) -> "Integer":
        """For a value that is not negative."""
        return self._apply("divui", other)

    def __and__(self, other: "Integer | int") -> "Integer":
        return self._apply("andi", other)

    def __or__(self, other: "Integer | int") -> "Integer":
        return self._apply("ori", other)

    def __lshift__(self, other: "Integer | int") -> "Integer":
        return self._apply("shli", other)

    def __rlshift__(self, other: int) -> "Integer":
        return Integer(self._source, other) << self

    def __rshift__(self, other: "Integer | int") -> "Integer":
        return self._apply("shrsi", other)

    def __abs__(self) -> "Integer":
        return self.at_least(0 - self)

    def at_least(self, other: "Integer | int") -> "Integer":
        return self._apply("maxsi", other)

    def at_most(self, other: "Integer | int") -> "Integer":
        return self._apply("minsi", other)

    def bit_length(self) -> "Integer":
        return 64 - Integer(self._source, self._source.add(f"math.ctlz {self.name} : i64"))

    def compare(self, predicate: str, other: "Integer | int") -> str:
        return self._source.add(
            f"arith.cmpi {predicate}, {self.name}, {self._get_name(other)} : i64"
        )

    def but(self, condition: str, other: "Integer | int") -> "Integer":
        """Gives `other` where the condition holds, and otherwise this value."""
        text = f"arith.select {condition}, {self._get_name(other)}, {self.name} : i64"
        return Integer(self._source, self._source.add(text))

    def to_index(self) -> str:
        return self._source.convert(self.name, "i64", "index")


@contextlib.contextmanager
def loop(source: Source, count: int, state: list[Integer]) -> Iterator[Integer]:
    """Gives the counter. The body reads and sets `state`, which ends as the loop's results."""
    start, end, step = (source.constant(bound, "i64") for bound in (0, count, 1))
    name, types = f"%loop{len(source.lines)}", ", ".join(["i64"] * len(state))
    carried = ", ".join(f"{name}_{i} = {first.name}" for i, first in enumerate(state))
    source.lines.append(
        f"{name}:{len(state)} = scf.for {name}_i = {start} to {end} step {step}"
        f" iter_args({carried}) -> ({types}) : i64 {{"
    )
    state[:] = (Integer(source, f"{name}_{i}") for i in range(len(state)))
    yield Integer(source, f"{name}_i")
    source.lines += [f"scf.yield {', '.join(value.name for value in state)} : {types}", "}"]
    state[:] = (Integer(source, f"{name}#{i}") for i in range(len(state)))

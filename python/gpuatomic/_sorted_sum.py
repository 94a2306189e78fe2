"""The kernels of a float scatter of rows that sorts the rows by key, and adds up in registers.

Each thread takes a few columns of `ROWS_PER_THREAD` rows in sorted order, and issues one atomic for
each key among them. So a hot key is no more work than the same number of other rows.

| Array | Holds |
|---|---|
| `starts` | for each key, its first place in `order` |
| `order` | the rows of each key in turn. The first of each has its sign bit set |
| `totals` | how many rows are in `order` |
"""

from typing import NamedTuple

from ._integers import Integer, loop
from ._kernels import Operand
from ._row_source import RowWriter
from ._types import get_width

VECTOR_BYTES = 16
ROWS_PER_THREAD = 32
_ROWS_IN_FLIGHT = 4
_IS_FIRST = -(1 << 31)


class SortedStep(NamedTuple):
    action: str
    """The name of a method of `_Writer`."""
    operands: tuple[Operand, ...]
    has_second_axis: bool
    own_share: int | None = None
    """For a mean, what a cell's first value adds to the count of its key."""

    @property
    def reproducible(self) -> bool:
        return False

    def get_source(self) -> str:
        return _Writer(self).write(self.action)


class _Writer(RowWriter):
    def __init__(self, step: SortedStep) -> None:
        super().__init__(step.operands, step.has_second_axis)
        self._own_share = step.own_share
        self._type = self._operands["out"].type if "out" in self._operands else "f32"
        self._sum_type = "f64" if self._type == "f64" else "f32"
        self._lanes = 8 * VECTOR_BYTES // get_width(self._type)
        self._cells, self._sums = (
            f"vector<{self._lanes}x{type}>" for type in (self._type, self._sum_type)
        )

    def reserve(self) -> None:
        """A thread for each key."""
        key = self._number
        with self.when(key.compare("ult", self._extent("counts"))):
            self._store(self._take(self._get("counts", key), "totals", 0).name, "starts", key)

    def sort(self) -> None:
        """A thread for each row."""
        row = self._number
        with self.when(row.compare("ult", self._extent("index"))):
            key, rank = self._get_key(row), self._get("ranks", row)
            with self.when(key.compare("ult", self._extent("starts"))):
                entry = row.to("i32")
                entry = entry.but(rank.compare("eq", 0), entry | _IS_FIRST)
                self._store(entry.name, "order", self._get("starts", key) + rank)

    def _find_vector(self) -> tuple[Integer, Integer]:
        """Gives the thread's line, and its first column. A line has a thread for each vector."""
        vectors = self._extent("out", 1) // self._lanes
        line = self._number // vectors
        return line, (self._number - line * vectors) * self._lanes

    def _spell_vector(self, name: str, *at: Integer) -> str:
        types = f"{self._operands[name].mlir_type}, {self._cells}"
        return f"{self._cell(name, *at)} {{alignment = {VECTOR_BYTES}}} : {types}"

    def _resize(self, op: str, value: str, *types: str) -> str:
        is_same = self._cells == self._sums
        return value if is_same else self.add(f"arith.{op} {value} : {' to '.join(types)}")

    def _read(self, name: str, *at: Integer) -> str:
        value = self.add(f"vector.load {self._spell_vector(name, *at)}")
        return self._resize("extf", value, self._cells, self._sums)

    def _round(self, total: str, key: Integer) -> str:
        """Gives what a part of a key's sum adds to its cells."""
        if self._own_share is not None:
            count = self._get("counts", key).to("i64") + self._own_share
            real = self.convert(count.name, "i64", self._sum_type)
            spread = self.add(f"vector.broadcast {real} : {self._sum_type} to {self._sums}")
            total = self.add(f"arith.divf {total}, {spread} : {self._sums}")
        return self._resize("truncf", total, self._sums, self._cells)

    def prepare(self) -> None:
        """A line for each key. The cells of one that has rows keep only their share of a mean."""
        key, column = self._find_vector()
        with (
            self.when(key.compare("ult", self._extent("counts"))),
            self.when(self._get("counts", key).compare("ne", 0)),
        ):
            if self._own_share:
                value = self._round(self._read("out", key, column), key)
            else:
                value = self.add(f"arith.constant dense<0.0> : {self._cells}")
            self.lines.append(f"vector.store {value}, {self._spell_vector('out', key, column)}")

    def _flush(self, total: str, key: Integer, column: Integer) -> None:
        update = f"addf {self._round(total, key)}, {self._cell('out', key, column)}"
        self.add(f"gpuatomic.modify {update} : {self._cells}, {self._operands['out'].mlir_type}")

    def _choose(self, condition: str, first: str, second: str) -> str:
        return self.add(f"arith.select {condition}, {first}, {second} : {self._sums}")

    def add_runs(self) -> None:
        """A line for each `ROWS_PER_THREAD` places of `order`."""
        line, column = self._find_vector()
        first, count = line * ROWS_PER_THREAD, self._get("totals", 0).to("i64")
        nothing = self.add(f"arith.constant dense<-0.0> : {self._sums}")

        def fetch(place: Integer) -> tuple[str, Integer, str]:
            """Gives whether a key ends before the place, the next key if so, and the values."""
            entry = self._get("order", place.at_most(count - 1))
            row, is_inside = (entry & ~_IS_FIRST).to("i64"), place.compare("ult", count)
            is_later = (place - first - 1).compare("ult", count - first - 1)
            is_new = self.add(f"arith.andi {is_later}, {entry.compare('slt', 0)} : i1")
            # Every other row asks for one entry of the index, which stays in the cache.
            key = self._get_key(Integer(self, 0).but(is_new, row))
            return is_new, key, self._choose(is_inside, self._read("values", row, column), nothing)

        with self.when(first.compare("ult", count)):
            key = self._get_key((self._get("order", first) & ~_IS_FIRST).to("i64"))
            state = [key, Integer(self, nothing, self._sums)]
            with loop(Integer(self, ROWS_PER_THREAD // _ROWS_IN_FLIGHT), state) as turn:
                key, total = state[0], state[1].name
                start = first + turn * _ROWS_IN_FLIGHT
                for is_new, own, values in [fetch(start + k) for k in range(_ROWS_IN_FLIGHT)]:
                    with self.when(is_new):
                        self._flush(total, key, column)
                    key, total = key.but(is_new, own), self._choose(is_new, nothing, total)
                    total = self.add(f"arith.addf {total}, {values} : {self._sums}")
                state[:] = key, Integer(self, total, self._sums)
            self._flush(state[1].name, state[0], column)

"""What the kernels that sort a scatter's rows by key have in common.

It is a counting sort by atomic tickets, so the rows of one key come in any order.

| Array | Holds |
|---|---|
| `counts` | for each key, its number of rows |
| `ranks` | for each row, its place among those of its key |
"""

from ._integers import Integer
from ._kernels import Operand
from ._source import Source
from ._types import get_signless


class RowWriter(Source):
    def __init__(self, operands: tuple[Operand, ...], has_second_axis: bool) -> None:
        super().__init__(has_second_axis)
        self._operands = {operand.name: operand for operand in operands}
        self._number = self._from_index(self.thread)

    def write(self, action: str) -> str:
        """Gives the kernel that the method of this name writes."""
        getattr(self, action)()
        return self.finish({name: operand.mlir_type for name, operand in self._operands.items()})

    def _from_index(self, value: str) -> Integer:
        return Integer(self, self.add(f"arith.index_cast {value} : index to i64"))

    def _extent(self, name: str, axis: int = 0) -> Integer:
        place, memref = self.constant(axis, "index"), self._operands[name].mlir_type
        return self._from_index(self.add(f"memref.dim %{name}, {place} : {memref}"))

    def _cell(self, name: str, *at: Integer) -> str:
        return f"%{name}[{', '.join(each.to_index() for each in at)}]"

    def _load(self, name: str, *at: Integer) -> str:
        return self.add(f"memref.load {self._cell(name, *at)} : {self._operands[name].mlir_type}")

    def _store(self, value: str, name: str, *at: Integer) -> None:
        cell = f"{self._cell(name, *at)} : {self._operands[name].mlir_type}"
        self.lines.append(f"memref.store {value}, {cell}")

    def _modify(self, kind: str, value: str, name: str, *at: Integer) -> str:
        types = f"{get_signless(self._operands[name].type)}, {self._operands[name].mlir_type}"
        return self.add(f"gpuatomic.modify {kind} {value}, {self._cell(name, *at)} : {types}")

    def _get(self, name: str, at: Integer | int) -> Integer:
        """Reads one of the arrays of i32."""
        return Integer(self, self._load(name, self._lift(at)), "i32")

    def _take(self, count: Integer | int, name: str, at: Integer | int) -> Integer:
        """Adds to one of those, and gives what it held."""
        old = self._modify("addi", self._lift(count).name, name, self._lift(at))
        return Integer(self, old, "i32")

    def _lift(self, number: Integer | int) -> Integer:
        return number if isinstance(number, Integer) else Integer(self, number, "i32")

    def _get_key(self, row: Integer) -> Integer:
        key = self.convert(self._load("index", row), self._operands["index"].type, "i64")
        return Integer(self, key)

    def _get_value(self, row: Integer, column: Integer, sum: str) -> str:
        types = self._operands["values"].type, self._operands[sum].type
        return self.convert(self._load("values", row, column), *types)

    def _find_place(self, number: Integer, name: str) -> tuple[Integer, Integer]:
        """Gives the row and the column of an array's cell."""
        width = self._extent(name, 1)
        row = number // width
        return row, number - row * width

    def rank(self) -> None:
        """A thread for each row."""
        row = self._number
        with self.when(row.compare("ult", self._extent("index"))):
            key = self._get_key(row)
            with self.when(key.compare("ult", self._extent("counts"))):
                self._store(self._take(1, "counts", key).name, "ranks", row)
                self.otherwise()
                self.set_flag("stray")

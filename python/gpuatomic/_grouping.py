"""The kernels of an exact scatter of rows, which sorts the rows by key.

The sum is exact, so the order within a key does not matter. A thread adds up one column of one key.
A *hot* key has too many rows for that: its cells are copied to `%hot`, and take an exact atomic sum
there.

| Array | Holds |
|---|---|
| `starts` | for each key, its first place in `order`; for a hot one, its row of `hot` |
| `order` | the rows of each key in turn; from the end backwards, those of the hot keys |
| `hot_keys` | for each row of `hot`, its key |
| `totals` | how many rows are in `order` from each end, and how many keys are hot |
"""

from typing import NamedTuple

from ._floats import FloatFormat
from ._integers import Integer, loop
from ._kernels import Operand
from ._register_sum import MOST_ADDENDS, add_exactly
from ._row_source import RowWriter

_ROWS, _HOT_ROWS, _HOT_KEYS = range(3)
TOTALS = 3


class GroupingStep(NamedTuple):
    action: str
    """The name of a method of `_Writer`."""
    operands: tuple[Operand, ...]
    has_second_axis: bool

    @property
    def reproducible(self) -> bool:
        return self.action == "add_hot"

    def get_source(self) -> str:
        return _Writer(self.operands, self.has_second_axis).write(self.action)


class _Writer(RowWriter):
    def reserve(self) -> None:
        """A thread for each key."""
        key = self._number
        with self.when(key.compare("ult", self._extent("counts"))):
            count = self._get("counts", key)
            with self.when(count.compare("sle", MOST_ADDENDS)):
                self._store(self._take(count, "totals", _ROWS).name, "starts", key)
                self.otherwise()
                place = self._take(1, "totals", _HOT_KEYS)
                self._store(place.name, "starts", key)
                self._store(key.name, "hot_keys", place)

    def sort(self) -> None:
        """A thread for each row."""
        row, rows = self._number, self._extent("index")
        with self.when(row.compare("ult", rows)):
            key = self._get_key(row)
            with self.when(key.compare("ult", self._extent("counts"))):
                own = row.to("i32").name
                with self.when(self._get("counts", key).compare("sle", MOST_ADDENDS)):
                    self._store(own, "order", self._get("starts", key) + self._get("ranks", row))
                    self.otherwise()
                    place = self._take(1, "totals", _HOT_ROWS).to("i64")
                    self._store(own, "order", rows - 1 - place)

    def add_groups(self) -> None:
        """A thread for each cell of `out`."""
        format = FloatFormat(self._operands["out"].type)
        key, column = self._find_place(self._number, "out")
        with self.when(key.compare("ult", self._extent("out"))):
            count, start = self._get("counts", key), self._get("starts", key)

            def load(number: Integer) -> Integer:
                row = self._get("order", start + number)
                return format.to_bits(self, self._get_value(row, column, "out"))

            with self.when((count - 1).compare("ult", MOST_ADDENDS)):
                first = format.to_bits(self, self._load("out", key, column))
                total = add_exactly(format, first, count, load)
                self._store(format.from_bits(total), "out", key, column)

    def _copy_hot(self, source: str, target: str) -> None:
        """A thread for each cell of `hot`."""
        place, column = self._find_place(self._number, "hot")
        with self.when(place.compare("ult", self._get("totals", _HOT_KEYS).to("i64"))):
            rows = {"hot": place, "out": Integer(self, self._load("hot_keys", place))}
            self._store(self._load(source, rows[source], column), target, rows[target], column)

    def load_hot(self) -> None:
        self._copy_hot("out", "hot")

    def store_hot(self) -> None:
        self._copy_hot("hot", "out")

    def add_hot(self) -> None:
        """Any number of threads along x, since only the device knows how much there is to do."""
        threads = self.multiply(self.add("gpu.grid_dim x"), self.add("gpu.block_dim x"))
        step = self._from_index(threads)
        count = self._get("totals", _HOT_ROWS).to("i64") * self._extent("hot", 1)
        with loop((count + step - 1 - self._number) // step, []) as turn:
            place, column = self._find_place(turn * step + self._number, "hot")
            row = self._get("order", self._extent("order") - 1 - place)
            at = self._get("starts", self._get_key(row))
            self._modify("addf", self._get_value(row, column, "hot"), "hot", at, column)

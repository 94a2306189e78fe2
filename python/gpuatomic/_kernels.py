"""The sources of the ready-made kernels: naive ones, with one thread for each element.

A kernel's threads cover a box of any rank, and each operand has those axes of the box along which
it varies. Along the axis `dim`, the operands in `SCATTERED` are addressed through `%index`. An
index that is out of range sets `%stray` instead of updating anything.
"""

from typing import NamedTuple

from ._layouts import Layout
from ._source import FLAG, Source, get_memref
from ._types import get_signless, get_width, is_integer, is_unsigned

SCATTERED = ("out", "best")

# The kind for bool, signed integers, unsigned integers and floats. As in NumPy, a NaN wins.
_KINDS = {
    "sum": ("ori", "addi", "addi", "addf"),
    "prod": ("andi", "muli", "muli", "mulf"),
    "min": ("andi", "mins", "minu", "minimumf"),
    "max": ("ori", "maxs", "maxu", "maximumf"),
}


def get_kind(reduce: str, type: str) -> str:
    boolean, signed, unsigned, real = _KINDS[reduce]
    if type == "i1":
        return boolean
    if is_integer(type):
        return unsigned if is_unsigned(type) else signed
    return real


class Operand(NamedTuple):
    name: str
    type: str
    axes: tuple[int, ...] | None
    """None for a scalar."""
    is_dense: bool

    @classmethod
    def whole(cls, name: str, layout: Layout) -> "Operand":
        return cls(name, layout.type, tuple(range(len(layout.shape))), layout.is_dense)

    @property
    def mlir_type(self) -> str:
        if self.axes is None:
            return get_signless(self.type)
        return get_memref(len(self.axes), self.type, self.is_dense)


class Kernel(NamedTuple):
    """Everything that selects a kernel."""

    action: str
    """A key of `_KINDS`, or the name of a method of `_Writer`."""
    dim: int | None
    operands: tuple[Operand, ...]
    """The first has every axis."""
    reproducible: bool
    has_second_axis: bool
    """Whether the grid goes on along y."""

    @property
    def reports_strays(self) -> bool:
        """An exact sum may write nothing else, or its scratch would have to hold every cell."""
        return self.dim is not None and not self.reproducible

    def get_source(self) -> str:
        return _Writer(self).write()


class _Writer(Source):
    def __init__(self, kernel: Kernel) -> None:
        super().__init__(kernel.has_second_axis)
        self.kernel = kernel
        self.operands = {operand.name: operand for operand in kernel.operands}

    def write(self) -> str:
        parameters = {name: operand.mlir_type for name, operand in self.operands.items()}
        if self.kernel.reports_strays:
            parameters["stray"] = FLAG
        self._find_position()
        with self.when(self.add(f"arith.cmpi ult, {self.position[0]}, {self._size(0)} : index")):
            if self.kernel.dim is None:
                self._act()
            else:
                self._scatter(self.kernel.dim)
        return self.finish(parameters)

    def _extent(self, operand: Operand, axis: int) -> str:
        place = self.constant((operand.axes or ()).index(axis), "index")
        return self.add(f"memref.dim %{operand.name}, {place} : {operand.mlir_type}")

    def _size(self, axis: int) -> str:
        if axis == self.kernel.dim:
            return self._extent(self.operands["index"], axis)
        return self._extent([o for o in self.kernel.operands if axis in (o.axes or ())][-1], axis)

    def _find_position(self) -> None:
        self.position = [self.thread]
        for axis in reversed((self.kernel.operands[0].axes or ())[1:]):
            size, rest = self._size(axis), self.position[0]
            self.position[:1] = [
                self.add(f"arith.{op} {rest}, {size} : index") for op in ("divui", "remui")
            ]

    def _scatter(self, dim: int) -> None:
        self.key = self.convert(self._load("index"), self.operands["index"].type, "index")
        # A kernel is fastest with all its loads ahead of its branches.
        if "values" in self.operands:
            self.value = self._load("values")
        # A negative index is a large unsigned one, so one comparison checks both ends.
        limit = self._extent(self.operands["out"], dim)
        with self.when(self.add(f"arith.cmpi ult, {self.key}, {limit} : index")):
            self._act()
            if self.kernel.reports_strays:
                self.otherwise()
                self.set_flag("stray")

    def _cell(self, name: str) -> str:
        dim = self.kernel.dim if name in SCATTERED else None
        axes = self.operands[name].axes or ()
        return f"%{name}[{', '.join(self.key if a == dim else self.position[a] for a in axes)}]"

    def _load(self, name: str, type: str | None = None) -> str:
        operand, value = self.operands[name], f"%{name}"
        if operand.axes is not None:
            value = self.add(f"memref.load {self._cell(name)} : {operand.mlir_type}")
        return self.convert(value, operand.type, type or operand.type)

    def _store(self, value: str) -> None:
        memref = self.operands["out"].mlir_type
        self.lines.append(f"memref.store {value}, {self._cell('out')} : {memref}")

    def _combine(self, reduce: str, value: str, name: str = "out") -> None:
        type, memref = self.operands[name].type, self.operands[name].mlir_type
        update = f"{get_kind(reduce, type)} {value}, {self._cell(name)}"
        self.add(f"gpuatomic.modify {update} : {get_signless(type)}, {memref}")

    def _act(self) -> None:
        action = self.kernel.action
        if action in _KINDS:
            source, target = self.operands["values"].type, self.operands["out"].type
            self._combine(action, self.convert(self.value, source, target))
        elif action != "check":
            getattr(self, action)()

    def _is_reached(self) -> str:
        type = self.operands["counts"].type
        return self.add(f"arith.cmpi ne, {self._load('counts')}, {self.constant(0, type)} : {type}")

    def count(self) -> None:
        self._combine("sum", self.constant(1, self.operands["out"].type))

    def locate(self) -> None:
        """Finds the first position whose value became the `best` of its cell."""
        type, best = get_signless(self.operands["best"].type), self._load("best")
        if is_integer(type):
            wins = self.add(f"arith.cmpi eq, {self.value}, {best} : {type}")
        else:
            is_equal = self.add(f"arith.cmpf oeq, {self.value}, {best} : {type}")
            is_nan = self.add(f"arith.cmpf uno, {self.value}, {self.value} : {type}")
            wins = self.add(f"arith.ori {is_equal}, {is_nan} : i1")
        with self.when(wins):
            position = self.position[self.kernel.dim or 0]
            self._combine("min", self.add(f"arith.index_cast {position} : index to i64"))

    def copy(self) -> None:
        self._store(self._load("values", self.operands["out"].type))

    def reset(self) -> None:
        """Copies into the cells that an index reaches."""
        with self.when(self._is_reached()):
            self.copy()

    def divide(self) -> None:
        """Turns sums into means. `%own` is 1 if a cell's first value is part of its sum."""
        type = self.operands["out"].type
        if is_integer(type):
            wide, op = ("ui64", "divui") if is_unsigned(type) else ("i64", "floordivsi")
        else:
            wide, op = "f64" if get_width(type) == 64 else "f32", "divf"
        with self.when(self._is_reached()):
            count = self.add(f"arith.addi {self._load('counts', 'i64')}, %own : i64")
            total, count = self._load("out", wide), self.convert(count, "i64", wide)
            mean = self.add(f"arith.{op} {total}, {count} : {get_signless(wide)}")
            self._store(self.convert(mean, wide, type))

    def extremes(self) -> None:
        value = self._load("values", self.operands["low"].type)
        self._combine("min", value, "low")
        self._combine("max", value, "high")

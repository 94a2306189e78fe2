"""Writes the text of an MLIR kernel. A value is the string of its name."""

import contextlib
from collections.abc import Iterator, Mapping

from ._types import get_real_type, get_signless, get_width, is_integer, is_unsigned

FLAG = "memref<?xi32>"
"""The type of an argument by which a kernel reports something."""


def get_memref(rank: int, type: str, is_dense: bool) -> str:
    layout = "" if is_dense else f", strided<[{', '.join('?' * rank)}]>"
    return f"memref<{'?x' * rank}{get_signless(type)}{layout}>"


def _get_cast(source: str, target: str) -> str:
    is_natural = is_unsigned(source) or source == "i1"
    if target == "index":
        return "index_castui" if is_natural else "index_cast"
    grows = get_width(target) > get_width(source)
    if not is_integer(source):
        return "extf" if grows else "truncf"
    if not is_integer(target):
        return "uitofp" if is_natural else "sitofp"
    if not grows:
        return "trunci"
    return "extui" if is_natural else "extsi"


class Source:
    """The body of a kernel, in which `thread` numbers the threads of the whole grid."""

    def __init__(self, has_second_axis: bool) -> None:
        self.lines: list[str] = []
        self.thread = self.add("gpu.global_id x")
        if has_second_axis:
            width = self.multiply(self.add("gpu.grid_dim x"), self.add("gpu.block_dim x"))
            before = self.multiply(self.add("gpu.block_id y"), width)
            self.thread = self.add(f"arith.addi {before}, {self.thread} : index")

    def add(self, op: str) -> str:
        """Appends an op that has one result."""
        name = f"%{len(self.lines)}"
        self.lines.append(f"{name} = {op}")
        return name

    def constant(self, value: int, type: str) -> str:
        return self.add(f"arith.constant {value} : {get_signless(type)}")

    def multiply(self, left: str, right: str) -> str:
        return self.add(f"arith.muli {left}, {right} : index")

    def convert(self, value: str, source: str, target: str) -> str:
        types = get_signless(source), get_signless(target)
        if types[0] == types[1]:
            return value
        if get_real_type(target) == source:
            zero = self.add(f"arith.constant 0.0 : {source}")
            return self.add(f"complex.create {value}, {zero} : {target}")
        return self.add(f"arith.{_get_cast(source, target)} {value} : {' to '.join(types)}")

    def set_flag(self, name: str) -> None:
        one, zero = self.constant(1, "i32"), self.constant(0, "index")
        self.lines.append(f"memref.store {one}, %{name}[{zero}] : {FLAG}")

    @contextlib.contextmanager
    def when(self, condition: str) -> Iterator[None]:
        self.lines.append(f"scf.if {condition} {{")
        yield
        self.lines.append("}")

    def otherwise(self) -> None:
        self.lines.append("} else {")

    def finish(self, parameters: Mapping[str, str]) -> str:
        signature = ", ".join(f"%{name}: {type}" for name, type in parameters.items())
        head = ["gpu.module @kernels {", f"gpu.func @scatter({signature}) kernel {{"]
        return "\n".join([*head, *self.lines, "gpu.return", "}", "}", ""])

"""The sources of `scatter_reduce` and `histogram`: naive kernels, with one atomic an element.

Each takes `%out`, `%index`, the values if there are any, and `%stray`. An index that is out of
range sets `%stray` instead of updating anything.
"""

from typing import NamedTuple

from ._bundle import Bundle
from ._compile import compile
from ._device import Device

# The kind for signed integers, for unsigned integers and for floats. As in NumPy, a NaN wins.
_KINDS = {
    "sum": ("addi", "addi", "addf"),
    "prod": ("muli", "muli", "mulf"),
    "min": ("mins", "minu", "minimumf"),
    "max": ("maxs", "maxu", "maximumf"),
}


class Scatter(NamedTuple):
    """Everything that selects a kernel."""

    reduce: str
    """A key of `_KINDS`, or `count` to add 1 with no values."""
    type: str
    is_unsigned: bool
    index_type: str
    rank: int
    is_dense: bool
    reproducible: bool

    def compile(self, target: str | Device) -> Bundle:
        return compile(self.get_source(), target, reassociate=True, reproducible=self.reproducible)

    def _get_kind(self) -> str:
        signed, unsigned, real = _KINDS["sum" if self.reduce == "count" else self.reduce]
        if self.type.startswith("i"):
            return unsigned if self.is_unsigned else signed
        return real

    def _get_memref(self, rank: int, type: str) -> str:
        layout = "" if self.is_dense else f", strided<[{', '.join('?' * rank)}]>"
        return f"memref<{'?x' * rank}{type}{layout}>"

    def get_source(self) -> str:
        data = self._get_memref(self.rank, self.type)
        index = self._get_memref(1, self.index_type)
        column = ", %column" if self.rank == 2 else ""
        if self.reduce == "count":
            values, value = "", f"arith.constant 1 : {self.type}"
        else:
            values, value = f"%values: {data}, ", f"memref.load %values[%row{column}] : {data}"
        position = "%row = gpu.global_id x"
        if self.rank == 2:
            position = f"""%c1 = arith.constant 1 : index
    %i = gpu.global_id x
    %width = memref.dim %values, %c1 : {data}
    %row = arith.divui %i, %width : index
    %column = arith.remui %i, %width : index"""

        # A negative index is a large unsigned one, so one comparison checks both ends.
        return f"""gpu.module @kernels {{
  gpu.func @scatter(%out: {data}, %index: {index}, {values}%stray: memref<1xi32>) kernel {{
    %c0 = arith.constant 0 : index
    {position}
    %rows = memref.dim %index, %c0 : {index}
    %inside = arith.cmpi ult, %row, %rows : index
    scf.if %inside {{
      %key = memref.load %index[%row] : {index}
      %value = {value}
      %to = arith.index_cast %key : {self.index_type} to index
      %limit = memref.dim %out, %c0 : {data}
      %valid = arith.cmpi ult, %to, %limit : index
      scf.if %valid {{
        %old = gpuatomic.modify {self._get_kind()} %value, %out[%to{column}] : {self.type}, {data}
      }} else {{
        %one = arith.constant 1 : i32
        memref.store %one, %stray[%c0] : memref<1xi32>
      }}
    }}
    gpu.return
  }}
}}
"""

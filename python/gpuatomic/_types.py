"""Between the types of NumPy and those of MLIR."""

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core

Array = NDArray[Any]

_DTYPES = {
    "i1": "bool",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
}
_TYPES = {dtype: name for name, dtype in _DTYPES.items()}


def get_type(dtype: np.dtype[Any], wanted: str | None = None) -> str:
    """Names a dtype as MLIR does. NumPy has no bf16, so uint16 stands in where that is wanted."""
    if wanted == "bf16" and dtype.name == "uint16":
        return wanted
    if dtype.kind in "iu":
        return f"i{dtype.itemsize * 8}"
    if dtype.name not in _TYPES:
        raise TypeError(f"kernels take no elements of type {dtype}")
    return _TYPES[dtype.name]


def _round_to_bf16(value: float) -> int:
    single = np.float32(value)
    bits = int(single.view(np.uint32))
    if np.isnan(single):
        return bits >> 16 | 0x40
    # The first rounding may have made a tie of what was none.
    excess = abs(value) - abs(float(single))
    rounds_tie_up = excess > 0 if excess else bits >> 16 & 1
    return bits + 0x7FFF + rounds_tie_up >> 16


def make_scalar(value: Any, type: str) -> _core.Argument:
    """Converts a number to a parameter's type. An integer may be signed or unsigned."""
    if type.startswith("i"):
        width = int(type[1:])
        number = operator.index(bool(value) if isinstance(value, np.bool_) else value)
        if not -(1 << width - 1) <= number < 1 << width:
            raise OverflowError(f"{number} does not fit in {type}")
        return _core.scalar(type, number % (1 << width))
    if type == "bf16":
        return _core.scalar(type, _round_to_bf16(float(value)))
    data = np.array(value, _DTYPES[type]).tobytes()
    return _core.scalar(type, int.from_bytes(data, "little"))

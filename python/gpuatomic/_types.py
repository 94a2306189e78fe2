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
# Holds the bits of a bf16 where no package, such as ml_dtypes, has taught NumPy the type.
_BF16_BITS = np.dtype([("bfloat16", np.uint16)])


def get_type(dtype: np.dtype[Any], wanted: str | None = None) -> str:
    """Names a dtype as MLIR does. NumPy has no bf16, so uint16 stands in where that is wanted."""
    if dtype == _BF16_BITS or (wanted == "bf16" and dtype.name == "uint16"):
        return "bf16"
    if dtype.kind in "iu":
        return f"i{dtype.itemsize * 8}"
    if dtype.name not in _TYPES:
        raise TypeError(f"kernels take no elements of type {dtype}")
    return _TYPES[dtype.name]


def get_element_type(dtype: np.dtype[Any]) -> str:
    """As `get_type`, but an unsigned integer is named as such: `ui8`."""
    return "u" * (dtype.kind == "u") + get_type(dtype)


def get_dtype(type: str) -> np.dtype[Any]:
    if type == "bf16":
        return np.dtype("bfloat16") if "bfloat16" in np.sctypeDict else _BF16_BITS
    return np.dtype(_DTYPES.get(type) or type.replace("i", "int"))


def get_signless(type: str) -> str:
    return type.removeprefix("u")


def get_real_type(type: str) -> str:
    return type.removeprefix("complex<").removesuffix(">")


def get_width(type: str) -> int:
    return 1 if type == "i1" else 8 * get_dtype(type).itemsize


def is_integer(type: str) -> bool:
    return type[0] in "iu"


def is_unsigned(type: str) -> bool:
    return type[0] == "u"


def can_widen(source: str, target: str) -> bool:
    """Whether a kernel can convert every value of `source` to `target` exactly."""
    if source == target or "complex" in source + target:
        return source == target
    if target == "bf16":
        return get_width(source) <= 8
    # NumPy calls a cast from int64 to float64 safe.
    own = np.float32 if source == "bf16" else get_dtype(source)
    return get_width(source) < 64 and np.can_cast(own, get_dtype(target))


def to_native(array: Array) -> Array:
    """Gives an array that NumPy can compute with: bf16 becomes float32."""
    if array.dtype != get_dtype("bf16"):
        return array
    return np.asarray(array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)


def cast(array: Array, type: str) -> Array:
    """As `astype`, with bf16 too. It copies only if the type changes."""
    if array.dtype == get_dtype(type):
        return array
    if type != "bf16":
        return to_native(array).astype(get_dtype(type))
    single = array.astype(np.float32)
    bits = single.view(np.uint32).astype(np.uint64)
    # The first rounding may have made a tie of what was none.
    size, own = np.abs(single), np.abs(array.astype(np.float64))
    rounds_tie_up = np.where(own == size, bits >> 16 & 1, own > size)
    rounded = np.where(np.isnan(single), bits >> 16 | 0x40, bits + 0x7FFF + rounds_tie_up >> 16)
    return rounded.astype(np.uint16).view(get_dtype(type))


def make_scalar(value: Any, type: str) -> _core.Argument:
    """Converts a number to a parameter's type. An integer may be signed or unsigned."""
    if type.startswith("i"):
        width = int(type[1:])
        number = operator.index(bool(value) if isinstance(value, np.bool_) else value)
        if not -(1 << width - 1) <= number < 1 << width:
            raise OverflowError(f"{number} does not fit in {type}")
        return _core.scalar(type, number % (1 << width))
    data = cast(np.array(float(value)), type) if type == "bf16" else np.array(value, _DTYPES[type])
    return _core.scalar(type, int.from_bytes(data.tobytes(), "little"))

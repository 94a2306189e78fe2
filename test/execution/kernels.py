"""Wraps a kernel's body in the text that every test would repeat.

The parameters come from NumPy values: an array is a memref of dynamic shape, with `uint16` for
bf16. A body can use `%i` (the global id), `%thread`, `%group` and `%is_first` (of its group), all
along x. A constant is written in place between backquotes, as `1.5 : f32`, or `3` for an index. An
access to a named buffer may leave out its types.
"""

import re
from typing import NamedTuple

import numpy as np

DTYPES = {
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "f16": np.float16,
    "bf16": np.uint16,
    "f32": np.float32,
    "f64": np.float64,
    "complex<f32>": np.complex64,
    "complex<f64>": np.complex128,
    "i1": np.bool_,
}
FLOATS = ("f16", "bf16", "f32", "f64")
PROLOGUE = """%i = gpu.global_id x
%thread = gpu.thread_id x
%group = gpu.block_id x
%is_first = arith.cmpi eq, %thread, `0` : index
"""


class View(NamedTuple):
    """An argument that shares the memory of another, from an offset in elements."""

    base: str
    offset: int
    shape: tuple


def element_of(value):
    return next(name for name, dtype in DTYPES.items() if value.dtype == dtype)


def array(element, values):
    """Makes an array of an MLIR type. bf16 must hold the values exactly."""
    if element == "bf16":
        return (np.array(values, np.float32, ndmin=1).view(np.uint32) >> 16).astype(np.uint16)
    return np.array(values, ndmin=1).astype(DTYPES[element])


def zeros(element, shape=1):
    return np.zeros(shape, DTYPES[element])


def from_bits(element, words):
    dtype = np.dtype(DTYPES[element])
    return np.array(words, f"u{dtype.itemsize}", ndmin=1).view(dtype)


def bits(values):
    return values.view(f"u{values.itemsize}").tolist()


def numbers(values):
    """Gives an array's elements as Python numbers."""
    if values.dtype == np.uint16:
        values = (values.astype(np.uint32) << 16).view(np.float32)
    return values.tolist()


def type_of(value, arguments):
    if isinstance(value, View):
        return f"memref<{'?x' * len(value.shape)}{element_of(arguments[value.base])}>"
    if isinstance(value, np.ndarray):
        return f"memref<{'?x' * value.ndim}{element_of(value)}>"
    return element_of(value)


def spell_argument(value, arguments):
    """Gives a view or a scalar as `--arg` takes it, and an array as it is."""
    if isinstance(value, View):
        shape = "".join(f"{size}x" for size in value.shape)
        position = list(arguments).index(value.base)
        return f"%{position}+{value.offset}:{shape}{element_of(arguments[value.base])}"
    if isinstance(value, np.ndarray | str):
        return value
    return f"{element_of(value)}={value.astype(np.int8) if value.dtype == bool else value}"


def add_types(line, types):
    access = re.search(r"(gpuatomic|memref(?=.load|.store))\.\w+ .*?%(\w+)\[", line)
    if not access or " : " in line or access[2] not in types:
        return line
    memref = types[access[2]]
    element = re.match(r"memref<(?:[\d?]+x)*(complex<\w+>|\w+)", memref)[1]
    return f"{line} : {memref}" if access[1] == "memref" else f"{line} : {element}, {memref}"


def write_kernel(body, arguments, workgroup=None, private=None, helpers="", types=None):
    """Gives a whole file.

    `workgroup` and `private` map the names of attributions to shapes such as `4xi32`. `types`
    replaces the types of some parameters.
    """
    parameters = {name: type_of(value, arguments) for name, value in arguments.items()}
    parameters |= types or {}
    lists = {"@test": parameters}
    for space, shapes in (("workgroup", workgroup), ("private", private)):
        if shapes:
            lists[space] = {
                n: f"memref<{s}, #gpu.address_space<{space}>>" for n, s in shapes.items()
            }
    signature = " ".join(
        f"{word}({', '.join(f'%{name}: {t}' for name, t in declared.items())})"
        for word, declared in lists.items()
    )

    constants = {}

    def name_constant(match):
        literal = match[1] if " : " in match[1] else f"{match[1]} : index"
        return constants.setdefault(literal, f"%const{len(constants)}")

    known = {name: t for declared in lists.values() for name, t in declared.items()}
    lines = re.sub("`(.+?)`", name_constant, PROLOGUE + body).splitlines()
    return "\n".join(
        [
            f"gpu.module @kernels {{ {helpers}",
            f"gpu.func {signature} kernel {{",
            *(f"{name} = arith.constant {literal}" for literal, name in constants.items()),
            *(add_types(line, known) for line in lines),
            "gpu.return } }\n",
        ]
    )

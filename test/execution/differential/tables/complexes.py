"""The complex dialect.

The functions have NumPy as their reference, since upstream's expansions are the compiler's too.
They are compared away from zero, infinity and the branch cuts, on which MLIR is silent.
"""

import numpy as np

from ..cases import Case, Tolerance
from ..formats import part_of
from .integers import on_scalars

COMPLEXES = ["complex<f32>", "complex<f64>"]
ALGEBRAIC = {"abs": np.abs, "div": np.divide, "mul": np.multiply, "sign": lambda a: a / abs(a)}
TRANSCENDENTAL = {
    "angle": np.angle,
    "atan2": lambda a, b: -1j * np.log((b + 1j * a) / np.sqrt(a * a + b * b)),
    "cos": np.cos,
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log1p": np.log1p,
    "pow": np.power,
    "powi": lambda a, b: a ** b.astype(int),
    "rsqrt": lambda a: 1 / np.sqrt(a),
    "sin": np.sin,
    "sqrt": np.sqrt,
    "tan": np.tan,
    "tanh": np.tanh,
}


def is_ordinary(z):
    return 0.01 < abs(z.real) < 5 and 0.01 < abs(z.imag) < 5


def make_ordinary(*operands):
    """Halves what it keeps, so that the sines and cosines inside get small arguments."""
    return [z if type(z) is int else z / 2 if is_ordinary(z) else 0.75 - 0.5j for z in operands]


def spell(op, t, flags):
    result = part_of(t) if op in ("abs", "angle", "re", "im") else t
    if op == "powi":
        return f"{t}, i32 in -3..3 -> {t}", f"%r = complex.powi %a, %b {flags} : {t}, i32"
    if op in ("add", "sub", "mul", "div", "pow", "atan2"):
        return f"{t}, {t} -> {t}", f"%r = complex.{op} %a, %b {flags} : {t}"
    return f"{t} -> {result}", f"%r = complex.{op} %a {flags} : {t}"


def list_arithmetic(t, flags=""):
    for op in "add", "sub", "neg", "conj", "re", "im":
        yield Case(*spell(op, t, flags), make_ordinary if flags else None)
    for op, function in (ALGEBRAIC | TRANSCENDENTAL).items():
        is_algebraic = op in ALGEBRAIC
        vulkan_ulps = 2**14 if not is_algebraic else 16 if part_of(t) == "f32" else 2**33
        yield Case(
            *spell(op, t, flags),
            make_ordinary,
            function,
            Tolerance(8) if is_algebraic else Tolerance(64, floor=1),
            Tolerance(vulkan_ulps, floor=1),
            vulkan_refuses=part_of(t) == "f64" and not is_algebraic,
        )


def list_moves(t):
    part = part_of(t)
    yield Case(f"{part}, {part} -> {t}", f"%r = complex.create %a, %b : {t}")
    yield Case(f"-> {t}", f"%r = complex.constant [0.1 : {part}, -0.0 : {part}] : {t}")
    yield Case(f"{t}, {t}, i1 -> {t}", f"%r = arith.select %c, %a, %b : {t}")
    for op in "eq", "neq":
        yield Case(f"{t}, {t} -> i1", f"%r = complex.{op} %a, %b : {t}")


# Upstream has no lowering of complex.bitcast. The real part is the low half, as in memory.
BITCASTS = [
    Case(
        "complex<f32> -> i64",
        "%r = complex.bitcast %a : complex<f32> to i64",
        reference=lambda a: a.astype(np.complex64).view(np.int64),
    ),
    Case(
        "i64 -> complex<f32>",
        "%r = complex.bitcast %a : i64 to complex<f32>",
        reference=lambda a: a.astype(np.int64).view(np.complex64),
    ),
]

FAMILIES = {
    "complex": [
        *on_scalars([list_arithmetic, list_moves], COMPLEXES),
        *list_arithmetic("complex<f32>", "fastmath<nnan,ninf>"),
        *BITCASTS,
    ]
}

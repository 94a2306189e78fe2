"""Elementwise ops on floats, of the dialects arith and math.

The tolerances are those of OpenCL, which CUDA meets too, and looser ones for Vulkan.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from ..cases import EITHER_ZERO, Case, Tolerance, each
from ..formats import FORMATS, round_to, vector_of, width_of
from .integers import on_scalars, select
from .shapes import vary

FLOATS = list(FORMATS)
PREDICATES = ["false", "true", "ord", "uno"]
PREDICATES += [kind + test for kind in "ou" for test in ("eq", "ne", "lt", "le", "gt", "ge")]


class Function(NamedTuple):
    """`low` and `high` bound the operands on Vulkan, whose error is `vulkan_ulps` of f32.

    There, the operands must also pass `where`, and a result that is smaller than `floor` has the
    error of one of that size.
    """

    low: float
    high: float
    ulps: int = 4
    vulkan_ulps: int = 512
    floor: float = 0
    operands: int = 1
    where: Callable = lambda *_: True


def has_clear_quotient(a, b):
    """Vulkan computes a - b * trunc(a / b), which jumps where the quotient is nearly whole."""
    return (abs(b) >= 0.5) & (abs(abs(a / b) % 1 - 0.5) < 0.375)


FUNCTIONS = {
    "acos": Function(-1, 1, vulkan_ulps=4096, floor=1),
    "acosh": Function(1, 100, floor=1),
    "asin": Function(-1, 1, vulkan_ulps=4096, floor=1),
    "asinh": Function(-4, 100, floor=1),
    "atan": Function(-100, 100, 5, 4096),
    "atan2": Function(-100, 100, 6, 4096, operands=2),
    "atanh": Function(-0.9375, 0.9375, 5, floor=1),
    "cbrt": Function(-100, 100, 4),
    "cos": Function(-3.125, 3.125, vulkan_ulps=4096, floor=1),
    "cosh": Function(-8, 8),
    "erf": Function(-20, 20, 16, floor=1),
    "erfc": Function(-20, 20, 16, floor=1),
    "exp": Function(-20, 20, 3),
    "exp2": Function(-20, 20, 3),
    "expm1": Function(-20, 20, 3),
    "log": Function(0, 1000, 3, floor=1),
    "log10": Function(0, 1000, 3, floor=1),
    "log1p": Function(-0.9375, 1000, 2),
    "log2": Function(0, 1000, 3, floor=1),
    "powf": Function(0, 4, 16, operands=2),
    "sin": Function(-3.125, 3.125, vulkan_ulps=4096, floor=1),
    "sinh": Function(-8, 8, floor=1),
    "tan": Function(-1, 1, 5, 16384, floor=1),
    "tanh": Function(-4, 4, 5, floor=1),
}
ALGEBRAIC = {
    "arith.divf": Function(-1000, 1000, 0, 3, operands=2),
    "arith.remf": Function(-20, 20, 0, 4, floor=32, operands=2, where=has_clear_quotient),
    "math.sqrt": Function(0, 1e30, 0, 8),
    "math.rsqrt": Function(0, 1e30, 2, 2),
}
# Upstream's expansions of these lose precision.
IN_NUMPY = {"math.expm1": np.expm1, "math.log1p": np.log1p, "math.rsqrt": lambda a: 1 / np.sqrt(a)}
EXACT_OPS = {
    **dict.fromkeys(["arith.negf", "math.absf"], 1),
    **dict.fromkeys(["arith.addf", "arith.subf", "arith.mulf", "math.copysign"], 2),
    **dict.fromkeys(["arith.maximumf", "arith.minimumf", "arith.maxnumf", "arith.minnumf"], 2),
}


def apply(op, operands, t, flags):
    names = ", ".join(["%a", "%b", "%c"][:operands])
    return f"{', '.join([t] * operands)} -> {t}", f"%r = {op} {names} {flags} : {t}"


@cache
def confine(low, high):
    """Replaces the operands for which `nnan` and `ninf` would make the result poison."""
    return lambda *operands: [
        x if low < x < high and abs(x) > 1e-3 else low + 0.5 for x in operands
    ]


def keep_finite(flags):
    return confine(-100, 100) if flags else None


def exact(op, element, shape=None, flags=""):
    tolerance = Tolerance(either_zero="numf" in op)
    form = apply(op, EXACT_OPS[op], vector_of(shape, element), flags)
    yield Case(*form, keep_finite(flags), tolerance=tolerance)


def to_integer(op, element, shape=None, flags=""):
    form = apply(f"math.{op}", 1, vector_of(shape, element), flags)
    yield Case(*form, keep_finite(flags), vulkan_tolerance=EITHER_ZERO)


def classify(op, element, shape=None, flags=""):
    t, bit = vector_of(shape, element), vector_of(shape, "i1")
    attribute = flags and f"{{fastmath = #arith.{flags}}}"
    # Upstream has no lowering of these.
    reference = {
        "isinf": np.isinf,
        "isnormal": lambda a: np.isfinite(a) & (abs(a) >= FORMATS[element].min_normal),
    }.get(op)
    text = f"%r = math.{op} %a {attribute} : {t}"
    yield Case(f"{t} -> {bit}", text, keep_finite(flags), reference)


def compare(predicate, element, shape=None, flags=""):
    t, bit = vector_of(shape, element), vector_of(shape, "i1")
    text = f"%r = arith.cmpf {predicate}, %a, %b {flags} : {t}"
    yield Case(f"{t}, {t} -> {bit}", text, keep_finite(flags))


def get_tolerances(function, element):
    def is_in_domain(*operands):
        inside = function.where(*operands)
        for x in operands:
            inside = inside & (function.low <= x) & (x <= function.high) & (abs(x) > 1e-12)
        return inside

    ulps, vulkan_ulps = function.ulps, function.vulkan_ulps
    if width_of(element) == 16:
        ulps, vulkan_ulps = min(ulps, 4 if ulps > 8 else 2), min(vulkan_ulps, 16)
    if element == "bf16":
        vulkan_ulps = 1
    if element == "f64":
        # Vulkan promises only the precision of f32.
        vulkan_ulps *= 2**29
    return {
        "tolerance": Tolerance(ulps),
        "vulkan_tolerance": Tolerance(vulkan_ulps, function.floor, is_in_domain, True),
    }


def approximate(op, function, element, shape=None, flags=""):
    rounded = each(partial(round_to, element))
    yield Case(
        *apply(op, function.operands, vector_of(shape, element), flags),
        confine(function.low, min(function.high, 100)) if flags else None,
        (lambda a: rounded(IN_NUMPY[op](a))) if op in IN_NUMPY else None,
        vulkan_refuses=element == "f64" and op not in ALGEBRAIC,
        **get_tolerances(function, element),
    )


def sincos(element, shape=None, flags=""):
    t = vector_of(shape, element)
    yield Case(
        f"{t} -> {t}, {t}",
        f"%r, %s = math.sincos %a {flags} : {t}",
        keep_finite(flags),
        vulkan_refuses=element == "f64",
        **get_tolerances(FUNCTIONS["sin"], element),
    )


def fma(element, shape=None, flags=""):
    def round_once(a, b, c):
        if not all(map(math.isfinite, (a, b, c))):
            return a * b + c
        return round_to(element, Fraction(a) * Fraction(b) + Fraction(c) or a * b + c)

    yield Case(
        *apply("math.fma", 3, vector_of(shape, element), flags),
        keep_finite(flags),
        # Upstream rounds a narrow result twice.
        each(round_once, 3) if width_of(element) == 16 else None,
        # Vulkan may round the product.
        vulkan_tolerance=Tolerance(1, 16, lambda a, b, c: (abs(a) < 4) & (abs(b) < 4), True),
    )


def order_bounds(x, low, high):
    bounds = [1.0 if math.isnan(bound) else bound for bound in (low, high)]
    return x, min(bounds), max(bounds)


def clamp(element, shape=None, flags=""):
    t = vector_of(shape, element)
    yield Case(
        f"{t}, {t}, {t} -> {t}",
        f"%r = math.clampf %a to [%b, %c] {flags} : {t}",
        (lambda *row: order_bounds(*keep_finite(flags)(*row))) if flags else order_bounds,
        # Upstream has no lowering but an expansion.
        lambda x, low, high: x.clip(low, high),
        EITHER_ZERO,
    )


def integer_power(element, shape=None, flags=""):
    t, exponent = vector_of(shape, element), vector_of(shape, "i32")

    def is_moderate(a, _):
        return (abs(a) > 0.25) & (abs(a) < 4)

    # A product of up to six factors, and its reciprocal, may be rounded at each step.
    yield Case(
        f"{t}, {exponent} in -6..6 -> {t}",
        f"%r = math.fpowi %a, %b {flags} : {t}, {exponent}",
        (lambda a, b: (*keep_finite(flags)(a), b)) if flags else None,
        tolerance=Tolerance(16 if width_of(element) > 16 else 6, where=is_moderate),
        vulkan_tolerance=Tolerance(512 if width_of(element) > 16 else 6, where=is_moderate),
    )


def list_special_cases(t):
    for value in "-0.0", "0.1", f"{FORMATS[t].max:.17e}":
        yield Case(f"-> {t}", f"%r = arith.constant {value} : {t}")
    text = f"""// a product is rounded before it is added
        %product = arith.mulf %a, %b : {t}
        %r = arith.addf %product, %c : {t}"""
    tolerance = Tolerance(where=lambda a, b, _: ~(abs(a * b) < FORMATS[t].min_normal))
    yield Case(f"{t}, {t}, {t} -> {t}", text, tolerance=tolerance)
    text = f"""// adding zero and subtracting a number from itself are not folded away
        %r = arith.addf %a, `0.0 : {t}` : {t}
        %s = arith.subf %a, %a : {t}
        %t = arith.mulf %a, `0.0 : {t}` : {t}"""
    yield Case(f"{t} -> {t}, {t}, {t}", text)


def list_special_values():
    """What holds on Vulkan too, outside the domains of FUNCTIONS."""
    yield Case("f32, f32 in 0..0 -> f32", "%r = math.powf %a, %b : f32")
    for op in "log1p", "expm1", "cbrt":
        text = f"// math.{op} of NaN and of infinity\n%r = math.{op} %a : f32"
        yield Case("f32 -> f32", text, lambda a: [math.inf if a > 0 else math.nan])
    for op in "log1p", "expm1":
        text = f"// math.{op} of zero\n%r = math.{op} %a : f32"
        yield Case("f32 in 0..0 -> f32", text, vulkan_tolerance=EITHER_ZERO)


BASIC = [
    *(partial(exact, op) for op in EXACT_OPS),
    *(partial(to_integer, op) for op in ("ceil", "floor", "round", "roundeven", "trunc")),
    *(partial(classify, op) for op in ("isfinite", "isinf", "isnan", "isnormal")),
    *(partial(compare, predicate) for predicate in PREDICATES),
    *(partial(approximate, op, function) for op, function in ALGEBRAIC.items()),
    fma,
    clamp,
]
TRANSCENDENTAL = [
    *(partial(approximate, f"math.{op}", function) for op, function in FUNCTIONS.items()),
    sincos,
    integer_power,
]
FAST = [partial(make, flags="fastmath<nnan,ninf>") for make in BASIC + TRANSCENDENTAL]

FAMILIES = {
    "floats": on_scalars([*BASIC, select, list_special_cases], FLOATS),
    "functions": [*on_scalars(TRANSCENDENTAL, FLOATS), *list_special_values()],
    "float-forms": [
        *vary([*BASIC, select], FLOATS),
        *vary(TRANSCENDENTAL, ["f32", "f16", "bf16"]),
        *on_scalars(FAST, ["f32"]),
    ],
}

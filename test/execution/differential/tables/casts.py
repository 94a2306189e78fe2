"""Conversions between every two types."""

import math
from dataclasses import replace
from functools import cache, partial
from itertools import combinations, product

from ..cases import Case, Tolerance, each
from ..formats import FORMATS, ROUNDINGS, round_to, vector_of, width_of, wrap
from .floats import FLOATS, confine
from .integers import ODD_INTEGERS
from .shapes import SHAPES

SIZED = ["i1", "i8", "i16", "i32", "i64"]
NARROWINGS = [(a, b) for a, b in product(FLOATS, FLOATS) if width_of(a) > width_of(b)]


def cast(op, source, target, shape=None, flags="", **options):
    a, r = vector_of(shape, source), vector_of(shape, target)
    return Case(f"{a} -> {r}", f"%r = {op} %a {flags} : {a} to {r}", **options)


@cache
def fit(width, is_signed):
    """Brings a float into the range of an integer, without a rounding."""
    low, high = (-(2 ** (width - 1)), 2 ** (width - 1)) if is_signed else (0, 2**width)

    def prepare(a):
        if not math.isfinite(a):
            return [0.0]
        return [a if low <= math.trunc(a) < high else math.fmod(abs(a), high)]

    return prepare


def resize(narrow, wide, shape=None):
    yield cast("arith.extsi", narrow, wide, shape)
    yield cast("arith.extui", narrow, wide, shape)
    yield cast("arith.trunci", wide, narrow, shape)


def through_index(integer, shape=None):
    ops = ["arith.index_cast", "arith.index_castui"]
    if shape is None and integer not in ODD_INTEGERS:
        ops += ["index.casts", "index.castu"]
    for op in ops:
        yield cast(op, integer, "index", shape)
        yield cast(op, "index", integer, shape)


def convert(integer, real, shape=None):
    width = width_of(integer)
    for sign, read in ("s", int), ("u", lambda a: a % 2**width):
        # Upstream rounds twice on the way to bf16.
        once = each(lambda a, read=read: round_to(real, read(a))) if real == "bf16" else None
        yield cast(f"arith.{sign}itofp", integer, real, shape, reference=once)
        yield cast(f"arith.fpto{sign}i", real, integer, shape, prepare=fit(width, sign == "s"))


def change_precision(wide, narrow, shape=None):
    yield cast("arith.extf", narrow, wide, shape)
    yield cast("arith.truncf", wide, narrow, shape)


def round_in_mode(mode, wide, narrow, shape=None):
    # To upstream's lowering the mode is a promise about the processor's state.
    reference = each(partial(round_to, narrow, mode=mode))
    return cast("arith.truncf", wide, narrow, shape, mode, reference=reference)


def reinterpret(real, shape=None):
    integer = f"i{width_of(real)}"
    yield cast("arith.bitcast", real, integer, shape)
    yield cast("arith.bitcast", integer, real, shape)


def list_flagged_casts():
    # Upstream folds a trunci into the one that loads its operand, and wrongly keeps the flag.
    for flag, prepare in ("nsw", lambda a: [wrap(a, 8)]), ("nuw", lambda a: [a % 256]):
        options = {"flags": f"overflow<{flag}>", "prepare": prepare, "reference": lambda a: a}
        yield cast("arith.trunci", "i32", "i8", **options)
    finite = {"flags": "fastmath<nnan,ninf>", "prepare": confine(-100, 100)}
    # Upstream's lowering of these leaves the attribute behind, which stops the translation.
    yield cast("arith.extf", "f16", "f32", reference=lambda a: a, **finite)
    yield cast("arith.truncf", "f32", "f16", reference=each(partial(round_to, "f16")), **finite)


def list_round_trips():
    for wide, narrow in NARROWINGS:
        text = f"""// a round trip through {narrow} rounds
            %narrow = arith.truncf %a : {wide} to {narrow}
            %r = arith.extf %narrow : {narrow} to {wide}"""
        least = FORMATS[narrow].min_normal
        tolerance = Tolerance(where=lambda a, least=least: ~(abs(a) < least))
        yield Case(f"{wide} -> {wide}", text, tolerance=tolerance)


def expand(make, rows):
    return [case for row in rows for case in make(*row)]


ODD_PAIRS = [*combinations(ODD_INTEGERS, 2), *product(ODD_INTEGERS, ["i64"])]
ODD_PAIRS += [("i1", "i2"), ("i1", "i24"), ("i7", "i8"), ("i8", "i24"), ("i24", "i32")]
ODD_PAIRS += [("i4", "i16"), ("i32", "i48")]

FAMILIES = {
    "casts": [
        *expand(resize, combinations(SIZED, 2)),
        *expand(through_index, zip(SIZED)),
        *expand(convert, product(SIZED, FLOATS)),
        *expand(change_precision, NARROWINGS),
        *expand(reinterpret, zip(FLOATS)),
        *list_flagged_casts(),
        *list_round_trips(),
    ],
    "cast-forms": [
        *expand(resize, [*ODD_PAIRS, ("i1", "i16", "3"), ("i8", "i64", "2x2"), ("i4", "i32", "2")]),
        *expand(through_index, [*zip(ODD_INTEGERS), ("i32", "3")]),
        *expand(convert, zip(ODD_INTEGERS * 2, FLOATS * 3, strict=False)),
        *expand(convert, zip(SIZED, FLOATS * 2, SHAPES, strict=False)),
        *expand(change_precision, [("f32", "bf16", "3"), ("f64", "f16", "2x1")]),
        *expand(reinterpret, [("bf16", "5"), ("f64", "")]),
        *(round_in_mode(mode, *pair) for mode in ROUNDINGS for pair in NARROWINGS),
        round_in_mode("upward", "f32", "f16", "3"),
    ],
    "i128-casts": [
        replace(case, apis="PTX")
        for case in [
            *expand(resize, product(SIZED, ["i128"])),
            *through_index("i128"),
        ]
    ],
}

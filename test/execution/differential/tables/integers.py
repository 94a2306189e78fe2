"""Elementwise ops on integers, of the dialects arith, math and index."""

import operator
from dataclasses import replace
from functools import cache, partial

from ..cases import Case, each
from ..formats import vector_of, width_of, wrap
from .shapes import vary

INTEGERS = ["i1", "i8", "i16", "i32", "i64", "index"]
ODD_INTEGERS = ["i2", "i4", "i7", "i24", "i48"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]


def signed_division(width, a, b):
    b = b or -1
    return a + (a == -(2 ** (width - 1)) and b == -1), b


def unsigned_division(width, a, b):
    return a, b or 1


def shift(width, a, b):
    return a, b % 2**width % width


def power(width, a, b):
    return a or int(b < 0), b


def exact_signed_division(width, a, b):
    a, b = signed_division(width, a, b)
    return (abs(a) - abs(a) % abs(b)) * (-1 if a < 0 else 1), b


def exact_unsigned_division(width, a, b):
    a, b = a % 2**width, b % 2**width or 1
    return a - a % b, b


def exact_shift(width, a, b):
    a, b = shift(width, a, b)
    return a >> b << b, b


def without_overflow(function, is_signed):
    def prepare(width, a, b):
        low = -(2 ** (width - 1)) if is_signed else 0
        a, b = (a, b) if is_signed else (a % 2**width, b % 2**width)
        b = b % width if function is operator.lshift else b
        while not low <= function(a, b) < low + 2**width:
            b = int(b / 2)
        return a, b

    return prepare


@cache
def bind(prepare, element):
    """Cases with the same function share their operands."""
    return prepare and partial(prepare, width_of(element))


def floor_quotient(a, b):
    return a // b


def ceil_quotient(a, b):
    return -(-a // b)


# Upstream's expansions of these ops are not independent of the compiler's, which builds on them.
QUOTIENTS = {"floordivs": each(floor_quotient, 2), "ceildivs": each(ceil_quotient, 2)}
# The ops of the index dialect. Those of arith end in `i`.
BINARY = {
    **dict.fromkeys(["add", "sub", "mul", "and", "or", "xor", "maxs", "maxu", "mins", "minu"]),
    **dict.fromkeys(["divs", "rems", "ceildivs", "floordivs"], signed_division),
    **dict.fromkeys(["divu", "remu", "ceildivu"], unsigned_division),
    **dict.fromkeys(["shl", "shrs", "shru"], shift),
}
WRAPPING = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift}
FLAGGED = [
    ("divs", "exact", exact_signed_division),
    ("divu", "exact", exact_unsigned_division),
    ("shrs", "exact", exact_shift),
    ("shru", "exact", exact_shift),
    *(
        (op, f"overflow<{flag}>", without_overflow(function, flag == "nsw"))
        for op, function in WRAPPING.items()
        for flag in ("nsw", "nuw")
    ),
]


def binary(op, flag, prepare, element, shape=None):
    t = vector_of(shape, element)
    text = f"%r = arith.{op}i %a, %b {flag} : {t}"
    yield Case(f"{t}, {t} -> {t}", text, bind(prepare, element), QUOTIENTS.get(op))


def compare(predicate, element, shape=None):
    t, bit = vector_of(shape, element), vector_of(shape, "i1")
    yield Case(f"{t}, {t} -> {bit}", f"%r = arith.cmpi {predicate}, %a, %b : {t}")


def extended_product(sign, element, shape=None):
    t, size = vector_of(shape, element), 2 ** width_of(element)

    def multiply(a, b):
        return divmod(a * b if sign == "s" else (a % size) * (b % size), size)[::-1]

    text = f"%r, %s = arith.mul{sign}i_extended %a, %b : {t}"
    # Upstream cannot lower this for a vector of several dimensions.
    yield Case(f"{t}, {t} -> {t}, {t}", text, reference=each(multiply, 2, 2))


def extended_sum(element, shape=None):
    t, bit, size = vector_of(shape, element), vector_of(shape, "i1"), 2 ** width_of(element)
    text = f"%r, %s = arith.addui_extended %a, %b : {t}, {bit}"
    # Upstream cannot lower this for a vector of several dimensions.
    add = each(lambda a, b: (a + b, (a % size + b % size) // size), 2, 2)
    yield Case(f"{t}, {t} -> {t}, {bit}", text, reference=add)


def select(element, shape=None):
    t, bit = vector_of(shape, element), vector_of(shape, "i1")
    yield Case(f"{t}, {t}, {bit} -> {t}", f"%r = arith.select %c, %a, %b : {bit}, {t}")


def count(op, element, shape=None):
    t = vector_of(shape, element)
    yield Case(f"{t} -> {t}", f"%r = math.{op} %a : {t}")


def raise_to(element, shape=None):
    t, size = vector_of(shape, element), 2 ** width_of(element)
    # Upstream's expansion is the compiler's too.
    reference = each(lambda a, b: pow(a, b, size) if b >= 0 or abs(a) == 1 else 0, 2)
    yield Case(f"{t}, {t} -> {t}", f"%r = math.ipowi %a, %b : {t}", bind(power, element), reference)


def with_constants(t):
    lowest = -(2 ** (width_of(t) - 1))
    yield Case(f"-> {t}", f"%r = arith.constant {lowest} : {t}")
    if width_of(t) > 2:
        for op in "muli", "divsi", "remsi", "remui":
            yield Case(f"{t} -> {t}", f"%r = arith.{op} %a, `-3 : {t}` : {t}")


def with_wrapped_operands(t):
    """An odd integer lives in a wider register, where a sum or a shift leaves bits above it."""
    text = f"""// the users of results that wrapped
        %sum = arith.addi %a, %b : {t}
        %product = arith.muli %a, %b : {t}
        %shifted = arith.shli %a, `1 : {t}` : {t}
        %difference = arith.subi %a, %b : {t}
        %r = arith.extsi %sum : {t} to i64
        %s = arith.cmpi slt, %product, %difference : {t}
        %t = arith.shrui %shifted, `1 : {t}` : {t}
        %u = arith.maxui %sum, %difference : {t}
        %v = arith.sitofp %product : {t} to f32
        %w = arith.cmpi eq, %shifted, %sum : {t}"""
    yield Case(f"{t}, {t} -> i64, i1, {t}, {t}, f32, i1", text)


ARITH = [
    *(partial(binary, op, "", prepare) for op, prepare in BINARY.items()),
    *(partial(compare, predicate) for predicate in PREDICATES),
    *(partial(extended_product, sign) for sign in "su"),
    extended_sum,
    select,
]
MATH = [*(partial(count, op) for op in ("absi", "ctlz", "ctpop", "cttz")), raise_to]


def on_scalars(makers, elements):
    return [case for element in elements for make in makers for case in make(element)]


def list_index_cases():
    for op, prepare in BINARY.items():
        text = f"%r = index.{op} %a, %b"
        yield Case("index, index -> index", text, bind(prepare, "index"), QUOTIENTS.get(op))
    for predicate in PREDICATES:
        yield Case("index, index -> i1", f"%r = index.cmp {predicate}(%a, %b)")
    yield Case("-> index", f"%r = index.constant {wrap(0xFEDCBA9876543210, 64)}")
    yield Case("-> i1, i1", "%r = index.bool.constant true\n%s = index.bool.constant false")
    yield Case("-> index", "%r = index.sizeof")


FAMILIES = {
    "integers": on_scalars([*ARITH, *MATH, with_constants], INTEGERS),
    "odd-integers": on_scalars([*ARITH, with_constants, with_wrapped_operands], ODD_INTEGERS),
    "integer-forms": [
        *vary(ARITH, INTEGERS),
        *vary(MATH, INTEGERS[1:]),
        *vary(ARITH[::4], ODD_INTEGERS),
        *on_scalars([partial(binary, *row) for row in FLAGGED], ["i8", "i32"]),
        *list_index_cases(),
    ],
    "i128": [
        replace(case, apis="PTX") for case in on_scalars([*ARITH, *MATH, with_constants], ["i128"])
    ],
}

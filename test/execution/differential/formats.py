"""MLIR's types, and their values as 64-bit words.

An array of integers holds signed Python integers, one of floats holds f64, and one of complex
numbers holds complex<f64>.
"""

import math
import re
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from kernels import array, from_bits


class Format(NamedTuple):
    digits: int
    max_exponent: int

    @property
    def epsilon(self):
        return 2.0 ** (1 - self.digits)

    @property
    def min_normal(self):
        return 2.0 ** (1 - self.max_exponent)

    @property
    def max(self):
        return (2 - self.epsilon) * 2.0**self.max_exponent


FORMATS = {
    "f16": Format(11, 15),
    "bf16": Format(8, 127),
    "f32": Format(24, 127),
    "f64": Format(53, 1023),
}
ROUNDINGS = {
    "to_nearest_even": round,
    "to_nearest_away": lambda x: math.trunc(x + Fraction(1 if x > 0 else -1, 2)),
    "downward": math.floor,
    "upward": math.ceil,
    "toward_zero": math.trunc,
}


class Type(NamedTuple):
    text: str
    kind: str
    shape: tuple
    element: str
    bounds: tuple | None

    @classmethod
    def parse(cls, spelling):
        """Takes a scalar, vector or memref type, which may be followed by `in LOW..HIGH`."""
        text, _, bounds = spelling.partition(" in ")
        bounds = tuple(map(int, bounds.split(".."))) if bounds else None
        if shaped := re.fullmatch(r"(vector|memref)<((?:\d+x)*)(.+)>", text):
            shape = tuple(map(int, shaped[2].split("x")[:-1]))
            return cls(text, shaped[1], shape, shaped[3], bounds)
        return cls(text, "scalar", (), text, bounds)

    @property
    def count(self):
        return math.prod(self.shape)


def vector_of(shape, element):
    """A shape is as in `2x3`. The empty one gives a 0-D vector, and None gives the element."""
    return element if shape is None else f"vector<{shape}{'x' * bool(shape)}{element}>"


def part_of(element):
    return element.removeprefix("complex<").removesuffix(">")


def is_integer(element):
    return element.startswith("i")


def is_complex(element):
    return element.startswith("complex")


def width_of(element):
    """Gives the bits of a number, or of each part of a complex one."""
    return 64 if element == "index" else int(re.search(r"\d+", element)[0])


def count_words(element):
    return 2 if is_complex(element) or width_of(element) > 64 else 1


def wrap(number, width):
    """Gives the signed integer that has the low bits of a number."""
    return (number + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def round_to(element, number, mode="to_nearest_even"):
    """Rounds an integer, a fraction or a float, once."""
    if number == 0 or (isinstance(number, float) and not math.isfinite(number)):
        return float(number)
    form, exact, sign = FORMATS[element], Fraction(number), 1 if number > 0 else -1
    exponent = exact.numerator.bit_length() - exact.denominator.bit_length()
    exponent -= abs(exact) < Fraction(2) ** exponent
    unit = Fraction(2) ** (max(exponent, 1 - form.max_exponent) + 1 - form.digits)
    rounded = ROUNDINGS[mode](exact / unit) * unit
    if abs(rounded) <= form.max:
        return math.copysign(rounded, sign)
    rounds_inward = ROUNDINGS[mode](Fraction(3 * sign, 4)) == 0
    return sign * (form.max if rounds_inward else math.inf)


def encode(element, values):
    """Gives each value's words, in a new last dimension and extended with zeros."""
    part, width = part_of(element), width_of(element)
    if is_integer(element):
        unsigned = np.asarray(values, object) % 2**width
        words = [unsigned % 2**64, unsigned >> 64] if width > 64 else [unsigned]
    else:
        values = np.asarray(values, complex if is_complex(element) else float)
        parts = [values.real, values.imag] if is_complex(element) else [values]
        words = [array(part, numbers).view(f"u{width // 8}") for numbers in parts]
    return np.stack(words, -1).astype(np.uint64)


def decode(element, words):
    if is_integer(element):
        unsigned = sum(words[..., k].astype(object) << 64 * k for k in range(words.shape[-1]))
        return wrap(unsigned, width_of(element))
    parts = (
        from_bits("f32", words << 16) if element == "bf16" else from_bits(part_of(element), words)
    )
    with np.errstate(invalid="ignore"):
        parts = parts.astype(float, order="C")
    return (parts.view(complex) if is_complex(element) else parts)[..., 0]

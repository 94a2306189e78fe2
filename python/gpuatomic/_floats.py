"""Floats as whole multiples of the smallest subnormal, in a kernel that is being written."""

from ._integers import Integer
from ._source import Source
from ._types import get_real_type, get_width

FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}


class FloatFormat:
    """The bits of a float are held with their sign extended, in an i32 if they fit."""

    def __init__(self, type: str) -> None:
        self.type = get_real_type(type)
        self.width, self.fraction = get_width(self.type), FRACTION_BITS[self.type]
        self.word = f"i{max(self.width, 32)}"
        self.sign = -1 << self.width - 1
        self.top_field = (1 << self.width - 1 - self.fraction) - 1
        self.infinity = self.top_field << self.fraction
        self.nan = self.infinity | 1 << self.fraction - 1

    def to_bits(self, source: Source, value: str) -> Integer:
        narrow = source.add(f"arith.bitcast {value} : {self.type} to i{self.width}")
        return Integer(source, narrow, f"i{self.width}").to(self.word)

    def from_bits(self, bits: Integer) -> str:
        narrow = bits.to(f"i{self.width}")
        return bits.source.add(f"arith.bitcast {narrow.name} : {narrow.type} to {self.type}")

    def split(self, magnitude: Integer) -> tuple[Integer, Integer]:
        """Gives a significand and a position: the float is the one shifted left by the other."""
        position = (magnitude >> self.fraction).at_least(1) - 1
        return magnitude - (position << self.fraction), position

    def round(self, lead: Integer, position: Integer) -> Integer:
        """Gives the bits of the float nearest to the i64 `lead` times 2 to the `position`.

        Rounding must drop from 1 to 62 bits of `lead`. The last of them may stand for a tail.
        """
        magnitude = abs(lead)
        exponent = (magnitude.bit_length() + position - (self.fraction + 1)).at_least(0)
        shift = exponent - position
        significand = magnitude + (1 << shift - 1) - 1 + (magnitude >> shift & 1) >> shift
        # The significand's leading bit, and a carry out of it, raise the exponent.
        bits = (exponent.at_most(self.top_field - 2) << self.fraction) + significand
        bits = bits.but(exponent.compare("sgt", self.top_field - 2), self.infinity)
        return bits.but(lead.compare("slt", 0), bits | self.sign)

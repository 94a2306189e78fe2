"""IEEE sums in rational arithmetic, on bit patterns, and inputs on which they are hard."""

import random
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Format:
    exponent_bits: int
    fraction_bits: int

    @property
    def sign(self):
        return 1 << (self.exponent_bits + self.fraction_bits)

    @property
    def infinity(self):
        return self.sign - (1 << self.fraction_bits)

    @property
    def quiet_nan(self):
        return self.infinity | 1 << (self.fraction_bits - 1)

    @property
    def bias(self):
        return (1 << (self.exponent_bits - 1)) - 1

    def power_of_two(self, exponent):
        return (exponent + self.bias) << self.fraction_bits

    def units(self, word):
        """Gives a finite number as a multiple of the least subnormal."""
        exponent, fraction = divmod(word & ~self.sign, 1 << self.fraction_bits)
        size = (fraction + (1 << self.fraction_bits)) << (exponent - 1) if exponent else fraction
        return -size if word & self.sign else size

    def nearest(self, units):
        dropped = max(abs(units).bit_length() - self.fraction_bits - 1, 0)
        # Python rounds a tie to even. The leading 1 and any carry land in the exponent field.
        word = (dropped << self.fraction_bits) + round(Fraction(abs(units), 1 << dropped))
        return min(word, self.infinity) | (self.sign if units < 0 else 0)

    def add_up(self, cell, addends):
        if not addends:
            return cell
        words = [cell, *addends]
        specials = {word for word in words if word & self.infinity == self.infinity}
        if specials:
            is_one_infinity = specials in ({self.infinity}, {self.infinity | self.sign})
            return specials.pop() if is_one_infinity else self.quiet_nan
        if set(words) == {self.sign}:
            return self.sign
        return self.nearest(sum(map(self.units, words)))


FORMATS = {"f16": Format(5, 10), "bf16": Format(8, 7), "f32": Format(8, 23), "f64": Format(11, 52)}


def corner_cases(f):
    """Gives pairs of a cell and its addends."""
    minus, one, largest, least = f.sign, f.power_of_two(0), f.infinity - 1, 1
    half_step = f.power_of_two(-f.fraction_bits - 1)
    last_half_step = f.power_of_two(f.bias - f.fraction_bits - 1)
    least_normal, signalling = 1 << f.fraction_bits, f.infinity | 1
    large = f.power_of_two(f.fraction_bits + 1)
    return [
        # Ties, and the least amount that breaks them.
        (one, [half_step]),
        (one + 1, [half_step]),
        (one, [half_step, least]),
        (one + 1, [half_step, minus | least]),
        (minus | one, [minus | half_step, minus | least]),
        (one, [minus | least]),
        (one - 1, [half_step - least_normal]),
        # Overflow, in the result or only on the way.
        (largest, [last_half_step]),
        (largest, [last_half_step, minus | least]),
        (minus | largest, [minus | largest]),
        (least, [largest] * 300 + [minus | largest] * 300),
        (0, [largest] * 300 + [minus | largest] * 299),
        # Subnormals.
        (0, [least] * 1024),
        (least_normal, [minus | least]),
        (least_normal - 1, [least]),
        # Zeros.
        (minus, [minus, minus]),
        (minus, [minus, 0]),
        (0, [minus]),
        (minus, [one, minus | one]),
        (minus | one, [one]),
        (minus, [minus | least]),
        # Infinities and NaN.
        (0, [f.infinity, minus | largest]),
        (minus | f.infinity, [largest, largest]),
        (one, [minus | f.infinity] * 2),
        (f.infinity, [minus | f.infinity]),
        (one, [f.infinity, minus | f.infinity]),
        (one, [minus | f.quiet_nan | 1]),
        (one, [signalling, f.infinity]),
        (minus | signalling, [one]),
        # Cells with no addend.
        (minus, []),
        (signalling, []),
        (minus | least, []),
        # Ones that a running sum would lose.
        (0, [large, minus | large] + [one] * 1024),
    ]


def random_cases(f, seed, count):
    """Gives about `count` addends, most of which cancel, from the whole range of exponents."""
    draw = random.Random(seed)

    def finite(low=0, high=f.infinity):
        return draw.randrange(low, high) | draw.choice([0, f.sign])

    cases = []
    while count > 0:
        pairs = [finite() for _ in range(draw.choice([0, 1, 10, 100, 2000]))]
        low = draw.randrange(f.infinity - 1)
        high = min(low + (draw.choice([1, 4, 40]) << f.fraction_bits), f.infinity)
        rest = [finite(low, high) for _ in range(draw.choice([1, 2, 30, 500]))]
        cases.append((finite(0, high), pairs + [word ^ f.sign for word in pairs] + rest))
        count -= len(cases[-1][1])
    return cases

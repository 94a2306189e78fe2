"""The exact sum of a few floats, by one thread in its registers.

One pass over the floats finds the range of their exponents. One more follows for each digit of that
range, from the lowest up, so floats of like size take two or three passes in all.
"""

from collections.abc import Callable

from ._floats import FloatFormat
from ._integers import Integer, loop

MOST_ADDENDS = 127
"""With the cell's own value, the digits of so many add up to less than 2^60."""
_DIGIT_BITS = 53
_LEAD_BITS = 61

Load = Callable[[Integer], Integer]
"""Gives the bits of the addend that has an i32's number."""


class _Range:
    """What the first pass finds out about some floats."""

    def __init__(self, format: FloatFormat, first: Integer, count: Integer, load: Load) -> None:
        def get_order(bits: Integer) -> Integer:
            """Sorts magnitudes, with zero last."""
            return bits - 1 & ~format.sign

        state = [first, first ^ format.sign, get_order(first), first & 0]
        with loop(count, state) as number:
            bits = load(number)
            negated = bits ^ format.sign
            state[:] = (
                state[0].at_least(bits),
                state[1].at_least(negated),
                state[2].at_most(get_order(bits)),
                state[3] | negated,
            )
        # The greatest magnitude of each sign. It is negative if no float has the sign.
        self.positive, self.negative = state[:2]
        self.greatest = self.positive.at_least(self.negative)
        self.least = state[2] + 1 & ~format.sign
        self.has_addend = state[3].compare("ne", 0)


def _get_digit(format: FloatFormat, bits: Integer, base: Integer) -> Integer:
    """Gives the float's bits from the position `base` up, with its sign."""
    significand, position = format.split(bits & ~format.sign)
    shift = position.to("i32") - base
    significand >>= (0 - shift).at_least(0).at_most(format.fraction + 1).to(format.word)
    digit = significand.to("i64") << shift.at_least(0).at_most(_DIGIT_BITS).to("i64")
    digit &= (1 << _DIGIT_BITS) - 1
    return digit.but(bits.compare("slt", 0), 0 - digit)


def _prepend(digit: Integer, base: Integer, lead: Integer, position: Integer) -> list[Integer]:
    """Puts a digit above `lead`. The new lead is rounded to odd, which keeps ties apart."""
    room = _LEAD_BITS - abs(digit).bit_length()
    shift = (base - room - position).at_least(0).at_most(63)
    kept = lead >> shift
    longer = (digit << room) + kept
    longer = longer.but((kept << shift).compare("ne", lead), longer | 1)
    counts = digit.compare("ne", 0)
    return [lead.but(counts, longer), position.but(counts, base - room)]


def _add_finite(
    format: FloatFormat, found: _Range, first: Integer, count: Integer, load: Load
) -> Integer:
    low, high = (format.split(end)[1].to("i32") for end in (found.least, found.greatest))
    digits = (high - low + format.fraction) // _DIGIT_BITS + 1
    digits = digits.but(found.greatest.compare("sge", format.infinity), 0)
    zero = Integer(first.source, 0)
    state = [zero, zero, zero - 1]
    with loop(digits, state) as place:
        carry, lead, position = state
        base = low + place * _DIGIT_BITS
        total = [carry + _get_digit(format, first, base)]
        with loop(count, total) as number:
            total[0] += _get_digit(format, load(number), base)
        # A digit of either sign keeps all that lies below it smaller than its own unit.
        carry = total[0] + (1 << _DIGIT_BITS - 1) >> _DIGIT_BITS
        carry = carry.but((place + 1).compare("eq", digits), 0)
        digit = total[0] - (carry << _DIGIT_BITS)
        state[:] = carry, *_prepend(digit, base.to("i64"), lead, position)
    return format.round(*state[1:]).to(format.word)


def add_exactly(format: FloatFormat, first: Integer, count: Integer, load: Load) -> Integer:
    """Gives the bits of `first` plus the addends, as docs/reproducible-sums.md defines them."""
    found = _Range(format, first, count, load)
    bits = _add_finite(format, found, first, count, load)
    bits = bits.but(found.positive.compare("eq", format.infinity), format.infinity)
    bits = bits.but(found.negative.compare("eq", format.infinity), format.infinity | format.sign)
    bits = bits.but(found.greatest.compare("sgt", format.infinity), format.nan)
    both = found.positive.at_most(found.negative)
    return first.but(found.has_addend, bits.but(both.compare("eq", format.infinity), format.nan))

"""Exact sums use only some limbs, and each launch leaves the device's scratch for the next."""

import random

import gpuatomic
import numpy as np
import pytest
from exact import FORMATS
from hard_sums import DTYPES, get_bits

# With more limbs than the compiler reads whole.
CELLS = {"f16": 16400, "bf16": 3300, "f32": 3300, "f64": 700}


def to_array(element, words):
    return np.array(words, f"u{DTYPES[element].itemsize}").view(DTYPES[element])


@pytest.mark.parametrize(
    ("element", "api"), [*((name, "level-zero") for name in FORMATS), ("f64", "vulkan")]
)
def test_launches_with_other_ranges_follow_each_other(element, api):
    f, draw = FORMATS[element], random.Random(element)
    for _ in range(12):
        low = draw.randrange(f.infinity)
        high = min(low + (draw.choice([1, 3, 70]) << f.fraction_bits), f.infinity)
        zeros = draw.choice([[], [0]])
        cells = CELLS[element] + draw.randrange(9)
        # A cell's own value may lie anywhere: below the addends' limbs, among them or above.
        firsts = [
            draw.choice([0, draw.randrange(f.infinity), draw.randrange(low, high)])
            | draw.choice([0, f.sign])
            for _ in range(cells)
        ]
        groups = {}
        for key in draw.sample(range(cells), 600):
            words = [draw.randrange(low, high) | draw.choice([0, f.sign]) for _ in range(2)]
            groups[key] = draw.choice([words, [words[0], words[0] ^ f.sign], words + zeros, zeros])
        index = [key for key, words in groups.items() for _ in words]
        values = to_array(element, [word for words in groups.values() for word in words])
        out = to_array(element, firsts)

        gpuatomic.scatter_reduce(out, index, values, reproducible=True, device=api)

        expected = [f.add_up(first, groups.get(key, [])) for key, first in enumerate(firsts)]
        assert get_bits(out) == expected


@pytest.mark.parametrize("element", ["f32", "f64"])
def test_merged_digits_fill_a_limb_and_do_not_overflow_it(element, level_zero):
    f, count = FORMATS[element], 1 << 12
    index, rest = np.zeros(count, np.int32), [0] * CELLS[element]
    # Each place within a limb, with every bit of the significand set, or none.
    for exponent in range(30):
        for word in (f.power_of_two(exponent), f.power_of_two(exponent) - 1):
            for signed in (word, word | f.sign):
                out, values = (
                    to_array(element, [signed, *rest]),
                    to_array(element, [signed] * count),
                )
                gpuatomic.scatter_reduce(out, index, values, reproducible=True, device=level_zero)
                assert get_bits(out) == [f.nearest(f.units(signed) * (count + 1)), *rest]

"""Scatters whose sums are hard to get right, with their results from rational arithmetic."""

import numpy as np
from exact import FORMATS, corner_cases, random_cases

DTYPES = {
    "f16": np.dtype(np.float16),
    "bf16": np.dtype([("bfloat16", np.uint16)]),
    "f32": np.dtype(np.float32),
    "f64": np.dtype(np.float64),
}


def get_bits(array):
    return array.view(f"u{array.itemsize}").tolist()


def get_far_tails(f):
    """Ties that the least subnormal decides, from each side and at each place in a limb."""
    cases = []
    for exponent in range(max(f.bias - 30, 1), f.bias + 1):
        number, half = f.power_of_two(exponent), f.power_of_two(exponent - f.fraction_bits - 1)
        for tail in (0, 1, 1 | f.sign):
            cases += [[number + odd, half, tail] for odd in (0, 1)]
            cases.append([number, half - (1 << f.fraction_bits) | f.sign, tail])
    return cases + [[word ^ f.sign for word in case] for case in cases]


def make(element, seed=0):
    """Gives the index, the values, in a shuffled order, and the bits of each sum."""
    f, dtype = FORMATS[element], DTYPES[element]
    cases = [[first, *rest] for first, rest in corner_cases(f) + random_cases(f, seed, 20_000)]
    cases += [*get_far_tails(f), []]
    index = np.repeat(np.arange(len(cases)), [len(case) for case in cases])
    words = np.array([word for case in cases for word in case], f"u{dtype.itemsize}")
    order = np.random.default_rng(seed).permutation(len(index))
    return index[order], words[order].view(dtype), [f.add_up(0, case) for case in cases]

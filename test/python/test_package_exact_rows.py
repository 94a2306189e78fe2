"""Exact scatters of rows, which are sorted by key and summed in registers."""

import contextlib
import random

import gpuatomic
import numpy as np
import pytest
from exact import FORMATS, corner_cases, random_cases
from gpuatomic import _launches, _plans
from hard_sums import DTYPES, get_bits, get_far_tails

WIDTH = 32


@pytest.fixture
def grouped(monkeypatch):
    """The shapes of the outputs for which a plan sorts the rows."""
    shapes, plan = [], _plans.plan_grouping

    def record(builder, rows):
        shapes.append(rows.out.shape)
        plan(builder, rows)

    monkeypatch.setattr(_plans, "plan_grouping", record)
    return shapes


def get_cases(f):
    draw = random.Random(1)
    cases = corner_cases(f) + random_cases(f, 0, 6000)
    cases += [(first, rest) for first, *rest in get_far_tails(f)]
    # The most that one thread adds up, and one more, with every bit of their digits set.
    for count in (127, 128):
        for word in (f.power_of_two(1) - 1, f.infinity - 1, f.sign | f.power_of_two(1) - 1):
            cases += [(word, [word] * count), (1, [word] * count)]
    # Floats that span a few digits, and cancel from the top down.
    for _ in range(300):
        low = draw.randrange(f.infinity)
        high = min(low + (draw.choice([1, 30, 60, 120]) << f.fraction_bits), f.infinity)
        words = sorted(draw.randrange(low, high) for _ in range(draw.randrange(1, 12)))
        undone = [word ^ f.sign for word in words[draw.randrange(len(words) + 1) :]]
        flip = draw.choice([0, f.sign])
        cases.append((words[0] ^ draw.choice([0, f.sign]), [w ^ flip for w in words + undone]))
    return cases


def widen(words, f, dtype):
    """Every other column is negated, so that neighbouring threads get other sums."""
    flips = np.arange(WIDTH, dtype=np.uint64) % 2 * f.sign
    return (np.array(words, np.uint64)[:, None] ^ flips).astype(f"u{dtype.itemsize}").view(dtype)


@pytest.mark.parametrize(
    ("element", "api"), [*((name, "level-zero") for name in FORMATS), ("f32", "vulkan")]
)
def test_hard_sums_equal_rational_arithmetic(element, api, grouped):
    f, dtype = FORMATS[element], DTYPES[element]
    cases = get_cases(f)
    index = np.repeat(np.arange(len(cases)), [len(rest) for _, rest in cases])
    values = widen([word for _, rest in cases for word in rest], f, dtype)
    order = np.random.default_rng(0).permutation(len(index))
    out = widen([first for first, _ in cases], f, dtype)

    gpuatomic.scatter_reduce(out, index[order], values[order], reproducible=True, device=api)

    assert grouped == [out.shape]
    for row, (first, rest) in zip(get_bits(out), cases, strict=True):
        sums = [f.add_up(first ^ flip, [word ^ flip for word in rest]) for flip in (0, f.sign)]
        assert row == sums * (WIDTH // 2), (first, rest)


def test_a_mean_of_several_axes_leaves_out_the_first_values(level_zero, grouped):
    rng = np.random.default_rng(2)
    index = np.concatenate([rng.integers(0, 90, 3000), np.full(500, 95)])
    values = rng.integers(-99, 99, (3500, 4, 6)).astype(np.float16)
    out = np.full((100, 4, 6), 7, np.float32)
    expected = out.copy()
    for key in set(index):
        own = values[index == key].astype(np.float32)
        expected[key] = own.sum(axis=0) / np.float32(len(own))

    gpuatomic.scatter_reduce(
        out, index, values, "mean", include_self=False, reproducible=True, device=level_zero
    )

    assert grouped == [(100, 24)]
    np.testing.assert_allclose(out, expected, rtol=3e-7)


def test_an_index_out_of_range_is_reported_and_skipped(level_zero, grouped):
    index = np.arange(4096, dtype=np.int32) % 64
    index[[5, 6]] = -1, 64
    out = level_zero.upload(np.zeros((64, 16), np.float32))
    values = level_zero.upload(np.ones((4096, 16), np.float32))

    with pytest.raises(IndexError, match="out of range"):
        gpuatomic.scatter_reduce(out, level_zero.upload(index), values, reproducible=True)

    assert grouped == [(64, 16)]
    assert out.numpy().tolist() == [[64 - (key in (5, 6))] * 16 for key in range(64)]


@pytest.mark.parametrize(("keys", "rows", "width"), [(4, 4096, 16), (4096, 8192, 8), (9, 9, 16)])
def test_few_keys_and_narrow_or_few_rows_are_not_sorted(keys, rows, width, level_zero, grouped):
    out = np.zeros((keys, width), np.float32)
    values = np.ones((rows, width), np.float32)
    index = np.arange(rows) % keys
    gpuatomic.scatter_reduce(out, index, values, reproducible=True, device=level_zero)
    assert not grouped
    assert (out == rows // keys).all()


@pytest.mark.parametrize(
    ("dtype", "stray"), [(np.int64, -1), (np.int64, 2**32), (np.uint8, 5), (np.int16, None)]
)
def test_of_a_long_index_only_the_extremes_are_checked(level_zero, dtype, stray, monkeypatch):
    checked, find = [], _plans._find_extremes
    monkeypatch.setattr(_launches, "_libraries", {})
    monkeypatch.setattr(_plans, "_LEAST_KEYS_FOR_EXTREMES", 100)
    monkeypatch.setattr(_plans, "_find_extremes", lambda *given: checked.append(find(*given)))
    index = (np.arange(105) % 5).astype(dtype)
    index[77] = stray or index[77]
    out, values = (level_zero.upload(np.ones(size, np.float32)) for size in (5, 105))

    with pytest.raises(IndexError) if stray else contextlib.nullcontext():
        gpuatomic.scatter_reduce(out, level_zero.upload(index), values, reproducible=True)

    assert out.numpy().tolist() == [22, 22, 21 if stray else 22, 22, 22]
    assert checked

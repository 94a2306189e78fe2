"""scatter_reduce and histogram on host arrays, against NumPy."""

import math

import gpuatomic
import numpy as np
import pytest

UFUNCS = {"sum": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}
DTYPES = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
DTYPES += ["float16", "float32", "float64"]

# Every type meets two reductions, and every reduction both ranks. Each case builds a kernel.
CASES = [
    (dtype, list(UFUNCS)[(number + 2 * rank) % 4], rank, "level-zero")
    for number, dtype in enumerate(DTYPES)
    for rank in (1, 2)
] + [
    ("complex64", "sum", 1, "level-zero"),
    ("float32", "sum", 2, "vulkan"),
    ("int16", "min", 1, "vulkan"),
]


def draw(rng, shape, dtype, reduce):
    """Values whose result is the same in any order, as a view with random strides."""
    steps = rng.choice([1, 1, 2, -1, -3], len(shape))
    whole = tuple(size * abs(step) for size, step in zip(shape, steps, strict=True))
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        values = rng.integers(limits.min, limits.max, whole, dtype, endpoint=True)
        values |= reduce == "prod"
    elif reduce == "prod":
        values = rng.choice([-1, 1, 2, 0.5], whole, p=[0.5, 0.496, 0.002, 0.002])
    elif reduce == "sum":
        values = rng.integers(-3, 4, whole) * (1 - 2j if dtype == "complex64" else 1)
    else:
        values = np.where(rng.random(whole) < 0.01, np.nan, rng.normal(size=whole))
    values = values.astype(dtype, order=rng.choice(["C", "F"]))
    return values[tuple(slice(None, None, step) for step in steps)]


@pytest.mark.parametrize(("dtype", "reduce", "rank", "device"), CASES)
def test_scatter_reduce_agrees_with_ufunc_at(dtype, reduce, rank, device):
    rng = np.random.default_rng(CASES.index((dtype, reduce, rank, device)))
    sizes = [(0, 0, 3), (5, 0, 3), (5, 7, 0), (1, 300, 1)]
    sizes += [(rng.integers(1, 200), rng.integers(1, 900), rng.integers(1, 10)) for _ in range(6)]
    for cells, count, width in sizes:
        row = (width,) * (rank - 1)
        out = draw(rng, (cells, *row), dtype, reduce)
        values = draw(rng, (count, *row), dtype, reduce)
        index = rng.integers(0, cells or 1, 2 * count, rng.choice(["u1", "i4", "i8"]))[::2]
        expected = out.copy()
        with np.errstate(all="ignore"):
            UFUNCS[reduce].at(expected, index, values)

        assert gpuatomic.scatter_reduce(out, index, values, reduce, device=device) is out
        np.testing.assert_array_equal(out, expected)


def test_a_reproducible_sum_is_rounded_once():
    rng = np.random.default_rng(0)
    values = rng.normal(size=5000) * 2.0 ** rng.integers(-60, 60, 5000)
    index = rng.integers(0, 7, 5000)
    out = gpuatomic.scatter_reduce(np.zeros(7), index, values, reproducible=True)
    assert out.tolist() == [math.fsum(values[index == cell]) for cell in range(7)]


def test_histogram_agrees_with_bincount():
    index = np.random.default_rng(0).zipf(1.5, 100_000) % 256
    counts = gpuatomic.histogram(index, 256)
    assert counts.dtype == np.int64
    np.testing.assert_array_equal(counts, np.bincount(index, minlength=256))
    assert gpuatomic.histogram([], 2).tolist() == [0, 0]
    assert gpuatomic.histogram([1, 1], out=np.array([5, 5], np.int32)).tolist() == [5, 7]


@pytest.mark.parametrize("stray", [-1, 3, 2**32])
def test_an_index_out_of_range_changes_nothing(stray):
    out = np.zeros(3, np.float32)
    with pytest.raises(IndexError, match=f"index {stray} at position 1 is out of range for size 3"):
        gpuatomic.scatter_reduce(out, [0, stray], [1.0, 1.0])
    assert not out.any()


@pytest.mark.parametrize(
    ("out", "index", "values", "options", "error", "message"),
    [
        (np.zeros(3), [0], [1.0], {"reduce": "median"}, ValueError, "'median'"),
        (np.zeros(3), [0, 1], [1.0] * 3, {}, ValueError, r"shape \(2,\), not \(3,\)"),
        (np.zeros(3), [[0]], [[1.0]], {}, ValueError, "one dimension"),
        (np.zeros((1, 1, 1)), [0], 1.0, {"dim": -4}, ValueError, "no dim -4 among 3"),
        (np.zeros(()), [0], 1.0, {}, ValueError, "no dim 0 among 0"),
        (np.zeros((3, 3)), [[0, 0]], 1.0, {}, ValueError, r"index must broadcast to .*\(1, 3\)"),
        (np.zeros(3), [0.0], [1.0], {}, TypeError, "integers"),
        (np.zeros(3, int), [0], [1.5], {}, TypeError, "float64"),
        (np.zeros(3, bool), [0], [True], {"reduce": "mean"}, TypeError, "'mean' of i1"),
        (np.zeros(3, complex), [0], [1j], {"reduce": "max"}, TypeError, "'max' of complex"),
        ([0.0], [0], [1.0], {}, TypeError, "list"),
        (np.broadcast_to(0.0, 3), [0], [1.0], {}, ValueError, "read-only"),
        (np.zeros(3), [0], [1.0], {"reduce": "prod", "reproducible": True}, ValueError, "product"),
    ],
)
def test_misuse_is_named(out, index, values, options, error, message):
    with pytest.raises(error, match=message):
        gpuatomic.scatter_reduce(out, index, values, **options)


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_a_reproducible_complex_sum(dtype):
    values = np.array([2.0**100 + 1j, 1 + 2.0**90 * 1j, -(2.0**100) - 2.0**90 * 1j], dtype)
    out = gpuatomic.scatter_reduce(np.ones(2, dtype), [1, 1, 1], values, reproducible=True)
    assert out.tolist() == [1, 2 + 1j]

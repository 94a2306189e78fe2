"""bincount and histogramdd, against NumPy's."""

import math

import gpuatomic
import numpy as np
import pytest
from gpuatomic._device import get_device


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize(("device", "uploads"), [("level-zero", False), ("vulkan", True)])
def test_bincount_agrees_with_numpy(device, uploads):
    rng, place = np.random.default_rng(0), get_device(device).upload if uploads else np.asarray
    for count, minlength in [(0, 0), (0, 3), (1, 0), (700, 5), (5000, 400)]:
        index = rng.zipf(1.3, count) % 300
        for weights in (None, rng.integers(-99, 99, count).astype(np.float32) / 8):
            given = None if weights is None else place(weights)
            found = gpuatomic.bincount(place(index), given, minlength, device=device)
            expected = np.bincount(index, weights, minlength)
            dtype = np.int64 if weights is None else np.float64
            assert_same(found.numpy() if uploads else found, expected.astype(dtype))


def test_weights_can_be_summed_exactly():
    weights = [1e30, 1.0, -1e30, 2.0**-40]
    found = gpuatomic.bincount([1] * 4, weights, reproducible=True, device="vulkan")
    assert found.tolist() == [0, math.fsum(weights)]
    found, _ = gpuatomic.histogramdd(
        [[0.0] * 4], 1, None, weights, reproducible=True, device="vulkan"
    )
    assert found.tolist() == [math.fsum(weights)]


@pytest.mark.parametrize(
    ("dtype", "rank", "is_weighted", "device", "uploads"),
    [
        ("float32", 2, False, "level-zero", False),
        ("float64", 3, True, "vulkan", False),
        ("float16", 1, False, "vulkan", True),
        ("int32", 2, True, "level-zero", True),
    ],
)
def test_histogramdd_agrees_with_numpy(dtype, rank, is_weighted, device, uploads):
    rng, place = np.random.default_rng(rank), get_device(device).upload if uploads else np.asarray
    uneven = [np.sort(rng.integers(-30, 30, 9)) / 10 for _ in range(rank)]
    for count, bins, bounds in [
        (2000, 7, None),
        (2000, rng.integers(1, 40, rank), [(-1.1, 2.3)] * rank),
        (2000, uneven, None),
        (2000, [uneven[0], 3, 1][:rank], [None, (0.7, 0.7), None][:rank]),
        (1, 2, None),
        (0, 2, None),
    ]:
        # Many points lie on an edge, or as near to one as their type allows.
        sample = (rng.integers(-35, 35, (count, rank)) / 10).astype(dtype)
        if dtype != "int32" and bins is uneven:
            sample[:3, 0] = np.nan, np.inf, -np.inf
        weights = rng.integers(-9, 9, count) / 4 if is_weighted else None
        expected, edges = np.histogramdd(sample, bins, bounds, weights=weights)
        for given in (place(sample), [place(column) for column in sample.T]):
            found, own = gpuatomic.histogramdd(given, bins, bounds, weights, device=device)
            assert_same(found.numpy() if uploads else found, expected)
            np.testing.assert_equal(own, edges)


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("bincount", ([1, -2],), ValueError, "negative, but holds -2"),
        ("bincount", ([1.0],), TypeError, "integers"),
        ("bincount", ([[1]],), ValueError, "one dimension"),
        ("bincount", ([1, 2], [1.0]), ValueError, "as many"),
        ("bincount", ([1], None, -1), ValueError, "minlength"),
        ("bincount", ([1], [1j]), TypeError, "complex"),
        ("histogramdd", (np.zeros((2, 2)), [1]), ValueError, "bins must have one entry"),
        ("histogramdd", (np.zeros((2, 2, 2)),), ValueError, "shape"),
        ("histogramdd", (np.zeros(2), 0), ValueError, "positive"),
        ("histogramdd", (np.zeros(2), [[2, 1]]), ValueError, "increasing"),
        ("histogramdd", (np.zeros(2), [[0, np.nan]]), ValueError, "edges that are numbers"),
        ("histogramdd", (np.array([0, np.nan]),), ValueError, "not finite"),
        ("histogramdd", (np.zeros(2), 2, None, [1.0]), ValueError, "weights must have the shape"),
        ("histogramdd", ([[0.0], [0.0, 1.0]], 2, [(0, 1)] * 2), ValueError, "one length"),
        ("histogramdd", (np.zeros(2, complex),), TypeError, "real numbers"),
    ],
)
def test_misuse_is_named(name, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(gpuatomic, name)(*arguments, device="vulkan")

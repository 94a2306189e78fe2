"""Float scatters of rows into an output past the cache, which are sorted by key first."""

import gpuatomic
import numpy as np
import pytest
from gpuatomic import _launches, _plans
from gpuatomic._types import cast, to_native

KEYS, WIDTH = 211, 72


@pytest.fixture
def sorts(monkeypatch):
    """No CPU device tells its cache's size. Gives the shapes for which a plan sorts the rows."""
    shapes, plan = [], _plans.plan_sorted_sum

    def record(builder, rows, *options):
        shapes.append(rows.out.shape)
        plan(builder, rows, *options)

    monkeypatch.setattr(_plans, "plan_sorted_sum", record)
    monkeypatch.setattr(_launches.PlanBuilder, "cache_bytes", 1 << 12)
    monkeypatch.setattr(_launches, "_libraries", {})
    return shapes


def draw(count):
    """A few keys are hot, and some have no rows. Every partial sum is exact in bf16."""
    random = np.random.default_rng(count)
    index = (random.random(count) ** 4 * (KEYS - 9)).astype(np.int64)
    values = random.integers(-1, 2, (count, WIDTH)).astype(np.float64)
    return random.integers(-9, 9, (KEYS, WIDTH)).astype(np.float64), index, values


@pytest.mark.parametrize(
    ("element", "api", "count"),
    [
        ("f32", "level-zero", 1024),
        ("f64", "level-zero", 1025),
        ("bf16", "level-zero", 999),
        ("f16", "vulkan", 1002),
    ],
)
def test_sums(element, api, count, sorts):
    first, index, values = draw(count)
    values[5, 3], first[-1] = np.nan, -0.0
    first[:, 0] = values[:, 0] = -0.0
    out, expected = cast(first.copy(), element), first.copy()
    np.add.at(expected, index, values)

    gpuatomic.scatter_reduce(out, index, cast(values, element), device=api)

    assert sorts == [out.shape]
    np.testing.assert_array_equal(to_native(out), expected)
    assert np.signbit(to_native(out)[:, 0]).all()


@pytest.mark.parametrize(
    ("reduce", "include_self"), [("sum", False), ("mean", False), ("mean", True)]
)
def test_means_and_first_values(reduce, include_self, sorts):
    first, index, values = draw(1001)
    counts = np.bincount(index, minlength=KEYS)[:, None]
    expected = first * include_self
    np.add.at(expected, index, values)
    expected /= np.maximum(counts + include_self, 1) if reduce == "mean" else 1
    out = np.float32(first)

    gpuatomic.scatter_reduce(out, index, np.float32(values), reduce, include_self=include_self)

    assert sorts == [out.shape]
    np.testing.assert_allclose(out, np.where(counts, expected, first), atol=1e-6)


@pytest.mark.parametrize("strays", [slice(0, None, 7), slice(None)], ids=["some", "all"])
def test_rows_out_of_range_are_skipped_and_reported(level_zero, strays, sorts):
    first, index, values = draw(1000)
    index[strays] = np.resize([-1, KEYS], len(index[strays]))
    arrays = [level_zero.upload(array) for array in (first, index, values)]
    with pytest.raises(IndexError):
        gpuatomic.scatter_reduce(*arrays)

    is_valid = (index >= 0) & (index < KEYS)
    np.add.at(first, index[is_valid], values[is_valid])
    assert sorts == [first.shape]
    np.testing.assert_array_equal(arrays[0].numpy(), first)


@pytest.mark.parametrize("part", [np.s_[:, :-1], np.s_[:100], np.s_[:, :8]])
def test_ragged_few_or_short_rows_are_not_sorted(part, sorts):
    first, index, values = draw(1000)
    values = values[part].copy()
    out, index = first[:, : values.shape[1]].copy(), index[: len(values)]
    expected = out.copy()
    np.add.at(expected, index, values)
    np.testing.assert_array_equal(gpuatomic.scatter_reduce(out, index, values), expected)
    assert not sorts

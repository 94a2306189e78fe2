"""Dimensions, broadcasts, means, positions, device arrays and narrowing, against serial loops."""

import math
import os

import gpuatomic
import numpy as np
import pytest
from gpuatomic import _launches, _values
from gpuatomic._device import get_device
from references import FORMS, draw_call

# dtype, reduce, include_self, rank, dim, form, the axes along which the values are broadcast
CASES = [
    ("float32", "mean", True, 3, 1, "slices", ()),
    ("float32", "mean", False, 2, -1, "elements", ()),
    ("int32", "mean", False, 2, 0, "slices", (0,)),
    ("uint8", "mean", True, 1, 0, "slices", ()),
    ("float16", "max", False, 4, 1, "some axes", (2,)),
    ("int64", "min", False, 3, -1, "elements", (0, 1)),
    ("float64", "prod", False, 2, 1, "slices", ()),
    ("bool", "sum", True, 2, 0, "elements", ()),
    ("bool", "min", False, 1, 0, "slices", ()),
]
CASES = [(*case, "vulkan" if number % 3 else "level-zero") for number, case in enumerate(CASES)]


def draw_case(seed):
    rng = np.random.default_rng(seed)
    dtype = rng.choice(["bool", "int8", "uint16", "int32", "uint64", "float16", "f4", "f8"])
    reduce = rng.choice(["sum", "prod", "min", "max"] + ["mean"] * (dtype != "bool"))
    rank = int(rng.integers(1, 6))
    broadcast = tuple(np.flatnonzero(rng.random(rank) < 0.25))
    shape = rank, int(rng.integers(-rank, rank)), rng.choice(FORMS), broadcast
    return str(dtype), str(reduce), seed % 2 == 0, *shape, rng.choice(["vulkan", "level-zero"])


if os.environ.get("GPUATOMIC_THOROUGH"):
    CASES += map(draw_case, range(200))


@pytest.mark.parametrize("number", range(len(CASES)))
def test_a_scatter_agrees_with_a_serial_loop(number):
    dtype, reduce, include_self, *shape, device = CASES[number]
    rng = np.random.default_rng(number)
    for round in range(5):
        call = draw_call(rng, dtype, reduce, *shape, empty=round == 4)
        expected = call.reduce(reduce, include_self)
        options = {"dim": call.dim, "include_self": include_self, "device": device}
        gpuatomic.scatter_reduce(call.out, call.index, call.values, reduce, **options)
        # A device's division may be off in the last places.
        np.testing.assert_allclose(call.out, expected, rtol=1e-6 * (reduce == "mean"))


def test_amin_and_amax_are_min_and_max_and_a_value_may_be_a_number():
    out = np.array([1, 5, 9], np.int32)
    gpuatomic.scatter_reduce(out, [0, 1], 3, "amax", device="vulkan")
    assert out.tolist() == [3, 5, 9]
    gpuatomic.scatter_reduce(out, [1, 2], np.int8(4), "amin", device="vulkan")
    assert out.tolist() == [3, 4, 4]


def test_a_complex_sum_may_take_a_number_and_drop_the_first_value():
    out = gpuatomic.scatter_reduce(np.ones(2, complex), [0, 0], 1 + 2j, include_self=False)
    assert out.tolist() == [2 + 4j, 1]


def test_rows_may_be_empty():
    assert gpuatomic.scatter_reduce(np.zeros((2, 0)), [1], 1, "mean", device="vulkan").size == 0
    best, positions = gpuatomic.scatter_argmax(np.zeros((2, 0)), [], device="vulkan")
    assert best.shape == positions.shape == (2, 0)


@pytest.mark.parametrize(
    ("name", "dtype", "form", "device"),
    [("max", "float32", "slices", "level-zero"), ("min", "int16", "elements", "vulkan")],
)
def test_positions_are_the_first_of_the_extremes(name, dtype, form, device):
    rng, search = np.random.default_rng(0), getattr(gpuatomic, f"scatter_arg{name}")
    for _ in range(5):
        call = draw_call(rng, dtype, name, 2, 1, form)
        if dtype == "float32":
            call.values[rng.random(call.values.shape) < 0.2] = np.nan
        count = call.values.shape[1]
        best, positions = np.zeros_like(call.out), np.full(call.out.shape, count)
        for cell, updates in call.get_updates().items():
            winner = getattr(np, f"arg{name}")([value for _, value in updates])
            positions[cell], best[cell] = updates[winner]

        found = search(call.values, call.index, dim_size=best.shape[1], device=device)
        np.testing.assert_equal(found, (best, positions))
        size = call.index.max() + 1
        found = search(call.values, call.index, device=device)
        np.testing.assert_equal(found, (best[:, :size], positions[:, :size]))

        merged = call.reduce(name, True)
        positions[(merged != best) & (merged == merged)] = count
        found = search(call.values, call.index, 1, call.out, device=device)
        assert found[0] is call.out
        np.testing.assert_equal(found, (merged, positions))


@pytest.mark.parametrize("name", ["level-zero", "vulkan"])
def test_a_device_array_may_be_any_argument(name):
    device = get_device(name)
    index, values = np.array([2, 0, 2], np.int32), np.array([1, 2, 4], np.float32)
    for is_uploaded in np.ndindex(2, 2, 2):
        given = zip((np.ones(3, np.float32), index, values), is_uploaded, strict=True)
        arguments = [device.upload(array) if uploads else array for array, uploads in given]
        out = gpuatomic.scatter_reduce(*arguments, device=None if any(is_uploaded) else name)
        assert (out.numpy() if is_uploaded[0] else out).tolist() == [3, 1, 6]


def test_device_arrays_give_device_arrays_and_may_be_narrower():
    device = get_device("vulkan")
    index, values = device.upload(np.uint8([200, 0, 200])), device.upload(np.int8([-1, 2, -4]))
    best, positions = gpuatomic.scatter_argmin(values, index)
    assert best.shape == (201,)
    assert (best.numpy()[::100].tolist(), positions.numpy()[::100].tolist()) == (
        [2, 0, -4],
        [1, 3, 2],
    )
    assert gpuatomic.scatter_reduce(np.zeros(201, np.float32), index, values)[200] == -5


def test_device_arrays_that_do_not_belong_together_are_refused(level_zero):
    device = get_device("vulkan")
    out, index = device.upload(np.zeros(2, np.float32)), device.upload(np.int32([0, 2]))
    with pytest.raises(IndexError, match="out of range"):
        gpuatomic.scatter_reduce(out, index, np.float32([1, 1]))
    assert out.numpy().tolist() == [1, 0]
    with pytest.raises(TypeError, match="another Device"):
        gpuatomic.scatter_reduce(out, level_zero.upload([0]), 1)
    with pytest.raises(ValueError, match="on vulkan:0, not on level-zero:0"):
        gpuatomic.scatter_reduce(out, [0], 1, device=level_zero)
    with pytest.raises(ValueError, match="overlap"):
        gpuatomic.scatter_reduce(out, index, out)
    with pytest.raises(TypeError, match="values are f64, but the output is f32"):
        gpuatomic.scatter_reduce(out, [0], device.upload([1.0]))
    with pytest.raises(TypeError, match="index must hold integers, not f32"):
        gpuatomic.scatter_reduce(np.zeros(2), out, 1)


@pytest.mark.parametrize(
    ("dtype", "values", "options"),
    [
        ("float32", [1 + 2**-30, -1.0], {"reproducible": True}),
        ("float32", 0.1, {"reproducible": True}),
        ("float32", np.float64(0.1), {}),
        ("float16", 1e10, {}),
        ("float64", [2**53 + 1, 0], {}),
        ("int8", [300, 0], {"reduce": "max"}),
        ("int8", 200, {}),
        ("uint8", np.int8([-1, 0]), {}),
        ("int64", np.uint64([2**63, 0]), {}),
        ("bool", [2, 0], {}),
    ],
)
def test_a_value_that_the_output_cannot_hold_is_refused(dtype, values, options):
    out = np.zeros(1, dtype)
    with pytest.raises(TypeError, match="cannot hold"):
        gpuatomic.scatter_reduce(out, [0, 0], values, device="vulkan", **options)
    assert not out.any()


def test_wider_values_are_combined_before_they_are_rounded(monkeypatch):
    def add(dtype, values):
        return gpuatomic.scatter_reduce(np.zeros(1, dtype), [0, 0], values, device="vulkan")[0]

    assert add("uint8", [1, 2]) == 3
    assert add("float32", [1 + 2**-30, -1.0]) == 2**-30
    assert add("float16", [1e5, -99999]) == 1
    monkeypatch.setattr(_values, "_has_wide_floats", lambda device: False)
    with pytest.warns(UserWarning, match="has no f64, so the values are rounded to f32"):
        assert add("float32", [1 + 2**-30, -1.0]) == 0


def test_a_scatter_may_have_more_threads_than_one_axis_of_the_grid():
    rows = _launches._MOST_GROUPS["vulkan"] * 2 + 999
    index, out = np.arange(rows) % 5000, np.zeros((5000, 128), np.float32)
    gpuatomic.scatter_reduce(out, index, np.ones((rows, 128), np.float32), device="vulkan")
    assert (out == np.bincount(index)[:, None]).all()


def test_an_exact_sum_may_have_more_cells_than_fit_in_scratch(monkeypatch):
    monkeypatch.setenv("GPUATOMIC_SCRATCH_LIMIT", "16K")
    device, rng = gpuatomic.Device("vulkan"), np.random.default_rng(0)
    values = (rng.normal(size=(900, 4)) * 2.0 ** rng.integers(-9, 9, (900, 4))).astype("f4")
    index, out = rng.integers(0, 300, 900), device.upload(np.zeros((300, 4), np.float32))
    gpuatomic.scatter_reduce(out, index, values, reproducible=True)
    sums = [[math.fsum(column) for column in values[index == row].T] for row in range(300)]
    np.testing.assert_array_equal(out.numpy(), np.float32(sums))
    with pytest.raises(IndexError):
        gpuatomic.scatter_reduce(out, device.upload(np.int32(index + 1)), values, reproducible=True)

"""`ExactSum` in one process."""

import math
from pathlib import Path

import gpuatomic
import hard_sums
import numpy as np
import pytest
from gpuatomic import ExactSum
from hard_sums import DTYPES, get_bits

FIXTURE = Path(__file__).parents[1] / "fixtures" / "exact-sum-1.npz"


@pytest.fixture(params=["level-zero", "vulkan", "cuda"])
def device(request):
    if request.param == "cuda" and not any("cuda" in d.id for d in gpuatomic.devices()):
        pytest.skip("needs an NVIDIA GPU")
    return request.param


def add_up(shape, dtype, index, values, device=None):
    sums = ExactSum(shape, dtype, device=device)
    sums.add(index, values)
    return sums


@pytest.mark.parametrize("element", DTYPES)
def test_hard_sums_over_several_calls_and_accumulators(device, element):
    index, values, expected = hard_sums.make(element)
    first, second = (ExactSum(len(expected), DTYPES[element], device=device) for _ in range(2))
    first.add(index[:5000], values[:5000])
    first.result()
    first.add(index[5000:9000], values[5000:9000])
    second.add(index[9000:], values[9000:])
    first.merge(second)
    assert get_bits(first.result()) == expected
    whole = add_up(len(expected), DTYPES[element], index, values, device)
    assert np.array_equal(whole.limbs(), first.limbs())


def test_limbs_are_the_documented_integers():
    limbs = add_up(
        4, np.float32, [0, 0, 1, 2, 3], [-1.5, 2.0**-149, np.nan, np.inf, -np.inf]
    ).limbs()
    assert limbs.shape == (13, 4)
    assert limbs[0].tolist() == [0, 1, 1 << 21, 1 << 42]
    assert sum(int(limb) << 28 * i for i, limb in enumerate(limbs[1:, 0])) == 1 - (3 << 148)
    assert np.count_nonzero(limbs[1:]) == 2


def test_limbs_add_up_as_integers_across_devices():
    index, values, expected = hard_sums.make("f32", seed=1)
    parts = [
        add_up(len(expected), np.float32, index[i::3], values[i::3], device)
        for i, device in enumerate(["level-zero", "vulkan", "level-zero"])
    ]
    total = ExactSum.from_limbs(sum(part.limbs() for part in parts), np.float32)
    assert get_bits(total.result()) == expected
    parts[0].merge(parts[1])
    parts[0].merge(parts[2])
    assert get_bits(parts[0].result()) == expected


@pytest.mark.parametrize("dtype", [np.float64, np.complex64, np.complex128])
def test_rows_and_an_index_for_each_element(dtype):
    random = np.random.default_rng(0)
    real, imaginary = random.normal(size=(2, 3, 2, 40)) * 10.0 ** random.integers(-3, 3, (3, 2, 40))
    values = (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype).T
    rows, each = random.integers(5, size=40), random.integers(5, size=(40, 2, 3))
    sums = add_up((5, 2, 3), dtype, rows, values)
    sums.add(sums.device.upload(each), sums.device.upload(values))
    sums.add([4], 0.25)
    for (row, *at), found in np.ndenumerate(sums.result()):
        column = values[:, *at]
        addends = np.r_[column[rows == row], column[each[:, *at] == row], 0.25 * (row == 4)]
        assert found == np.complex128(
            math.fsum(addends.real) + 1j * math.fsum(addends.imag)
        ).astype(np.result_type(dtype, np.complex64))


def test_result_goes_into_an_array_of_the_same_type():
    sums = add_up(2, np.float32, [1, 1], np.float16([1, 2]))
    host, resident = np.ones(4, np.float32), sums.device.upload(np.ones(2, np.float32))
    sums.result(host[::2])
    assert host.tolist() == [0, 1, 3, 1]
    assert sums.result(resident).numpy().tolist() == [0, 3]
    with pytest.raises(ValueError, match=r"out must be \(2,\) of f32, not \(2,\) of f64"):
        sums.result(np.zeros(2))


def test_empty_sums_and_addends(tmp_path):
    sums = add_up((0, 3), np.float32, np.zeros(0, int), np.zeros((0, 3), np.float32))
    sums.merge(sums)
    sums.save(tmp_path / "empty")
    assert ExactSum.load(tmp_path / "empty").result().shape == (0, 3)


def test_limbs_are_carried_before_they_can_overflow():
    limbs = ExactSum(1, np.float32).limbs()
    limbs[1] = 1 << 62
    sums = ExactSum.from_limbs(limbs, np.float32)
    sums.add([0], np.float32([2.0**-149]))
    assert np.abs(sums._planes.numpy()).max() < 1 << 29
    assert sums.result()[0] == 2.0**-87


def test_a_sum_that_outgrows_its_limbs_is_an_error():
    sums = add_up(1, np.float16, [0], 65504.0)
    for _ in range(70):
        sums.merge(sums)
    assert sums.result()[0] == np.inf
    with pytest.raises(OverflowError, match="outgrown the limbs of f16"):
        for _ in range(2):
            sums.merge(sums)
    with pytest.raises(OverflowError):
        sums.result()


def test_bad_calls_change_nothing():
    sums = add_up(2, np.float32, [0], 1.0)
    with pytest.raises(IndexError, match="index 2 at position 1"):
        sums.add([0, 2], 1.0)
    with pytest.raises(TypeError, match="cannot hold"):
        sums.add([0], [0.1])
    with pytest.raises(ValueError, match="must broadcast"):
        sums.add([0], [1.0, 2.0])
    with pytest.raises(ValueError, match=r"cannot merge \(2,\) of f64 into \(2,\) of f32"):
        sums.merge(ExactSum(2, float))
    with pytest.raises(ValueError, match="fewer than 2\\^34 rows"):
        sums.add(np.broadcast_to(0, 1 << 34), 1.0)
    with pytest.raises(TypeError, match="floats or complex numbers, not int32"):
        ExactSum(2, np.int32)
    with pytest.raises(ValueError, match=r"must have the shape \(78, 2\)"):
        ExactSum.from_limbs(sums.limbs(), np.float64)
    with pytest.raises(OverflowError, match="out of range"):
        ExactSum.from_limbs(np.full((13, 2), -1 << 63), np.float32)
    with pytest.raises(IndexError, match="out of range"):
        sums.add(sums.device.upload(np.array([-1, 2])), 1.0)
    assert sums.result().tolist() == [1, 0]


@pytest.mark.parametrize("element", ["bf16", "f64"])
def test_a_saved_sum_goes_on_unrounded(tmp_path, element):
    index, values, expected = hard_sums.make(element)
    add_up(len(expected), DTYPES[element], index[::2], values[::2]).save(tmp_path / "sums")
    sums = ExactSum.load(tmp_path / "sums")
    sums.add(index[1::2], values[1::2])
    assert get_bits(sums.result()) == expected


def test_the_fixture_loads():
    sums = ExactSum.load(FIXTURE)
    sums.add([0], -(2.0**100))
    assert np.array_equal(sums.result(), [2.0**-149, -1.5, np.inf, np.nan], equal_nan=True)


def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path):
    data, path, refused = FIXTURE.read_bytes(), tmp_path / "damaged", 0
    limbs = ExactSum.load(FIXTURE).limbs()
    flipped = (data[:i] + bytes([data[i] ^ 0xFF]) + data[i + 1 :] for i in range(0, len(data), 3))
    for damaged in (b"", data[:-30], *flipped):
        path.write_bytes(damaged)
        try:
            assert np.array_equal(ExactSum.load(path).limbs(), limbs)
        except gpuatomic.Error as error:
            assert str(error).startswith(f"{path}: cannot be read as an exact sum")
            refused += 1
    assert refused > len(data) // 6


def test_a_later_version_is_refused(tmp_path):
    np.savez(tmp_path / "later.npz", **{**np.load(FIXTURE), "version": 2})
    with pytest.raises(gpuatomic.Error, match="version 2, and this release reads 1"):
        ExactSum.load(tmp_path / "later.npz")

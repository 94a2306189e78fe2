"""Launches on host arrays and device arrays."""

from concurrent.futures import ThreadPoolExecutor

import gpuatomic
import numpy as np
import pytest

STRIDED = "memref<?xi32, strided<[?]>>"

# Each kernel is for one thread.
SOURCE = f"""
gpu.module @kernels {{
  // a[1] += 1, then b[1] = b[0].
  gpu.func @bump(%a: {STRIDED}, %b: {STRIDED}) kernel {{
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %one = arith.constant 1 : i32
    %old = gpuatomic.modify addi %one, %a[%c1] order(acq_rel) : i32, {STRIDED}
    %seen = gpuatomic.load %b[%c0] order(acquire) : i32, {STRIDED}
    memref.store %seen, %b[%c1] : {STRIDED}
    gpu.return
  }}
  gpu.func @scalars(%i: i8, %h: f16, %b: bf16, %d: f64, %flag: i1, %out: memref<5xf64>) kernel {{
    %v0 = arith.sitofp %i : i8 to f64
    %v1 = arith.extf %h : f16 to f64
    %single = arith.extf %b : bf16 to f32
    %v2 = arith.extf %single : f32 to f64
    %v4 = arith.uitofp %flag : i1 to f64
    affine.store %v0, %out[0] : memref<5xf64>
    affine.store %v1, %out[1] : memref<5xf64>
    affine.store %v2, %out[2] : memref<5xf64>
    affine.store %d, %out[3] : memref<5xf64>
    affine.store %v4, %out[4] : memref<5xf64>
    gpu.return
  }}
}}
"""


@pytest.fixture(scope="module")
def run(level_zero):
    program = level_zero.load(gpuatomic.compile(SOURCE, level_zero, cache=False))
    return lambda kernel, *arguments: program.launch(*arguments, kernel=kernel, grid=1, block=1)


@pytest.fixture(scope="module")
def total(examples, level_zero):
    bundle = gpuatomic.compile(examples / "sum.mlir", level_zero, kernel="sum", cache=False)
    return level_zero.load(bundle)


def test_devices_are_listed():
    assert {"level-zero:0", "vulkan:0"} <= {device.id for device in gpuatomic.devices()}
    with pytest.raises(gpuatomic.Error, match="level-zero"):
        gpuatomic.Device("level-zero:99")


@pytest.mark.parametrize(
    "values",
    [
        np.arange(100.0)[::-3],
        np.arange(50.0).astype(">f8"),
        np.broadcast_to(2.0, 70),
        np.frombuffer(b"\0" + np.arange(9.0).tobytes(), np.float64, offset=1),
        np.zeros(0),
    ],
    ids=["reversed", "big-endian", "broadcast", "misaligned", "empty"],
)
def test_any_layout_reaches_a_dense_parameter(total, values):
    out = np.array([1.0, 10.0, 100.0])
    total.launch(out[1:2], values, grid=2, block=64)
    assert out.tolist() == [1, 10 + values.sum(), 100]


def test_device_arrays_stay_between_launches(total, level_zero):
    out, values = level_zero.upload([0.0]), level_zero.upload(np.ones(100))
    assert total.launch(out, values, grid=2, block=64).milliseconds is None
    result = total.launch(out, values, grid=(2, 1), block=[64], timed=True)
    assert out.numpy().tolist() == [200]
    assert result.variant.startswith("sum")
    assert result.milliseconds > 0
    with pytest.raises(TypeError, match="another Device"):
        total.launch(gpuatomic.Device("level-zero").upload([0.0]), values, grid=2, block=64)


def test_arrays_that_overlap_on_the_host_overlap_on_the_device(run):
    cells = np.array([0, 0, 0, 10, 0, 0], np.int32)
    run("bump", cells[::3], cells[3::-2])
    assert cells.tolist() == [0, 11, 0, 11, 0, 0]


def test_interleaved_arrays_both_keep_their_changes(run):
    matrix = np.array([[1, 2], [3, 4]], np.int32)
    run("bump", matrix[:, 0], matrix[:, 1])
    assert matrix.tolist() == [[1, 2], [4, 2]]


def test_a_change_to_a_read_only_array_is_an_error(run):
    fixed, other = np.zeros(2, np.int32), np.array([5, 6], np.int32)
    fixed.flags.writeable = False
    with pytest.raises(ValueError, match="argument 0, a read-only"):
        run("bump", fixed, other)
    assert other.tolist() == [5, 6]


@pytest.mark.parametrize(
    ("given", "rounded"),
    [(1 + 2**-8, 1), (1 + 2**-8 + 2**-40, 1 + 2**-7), (-1 - 3 * 2**-8, -1 - 2**-6)],
)
def test_scalars_take_the_parameters_type(run, given, rounded):
    out = np.zeros(5)
    run("scalars", 255, 0.1, given, 7, np.True_, out)
    assert out.tolist() == [-1, float(np.float16(0.1)), rounded, 7, 1]


def test_wrong_arguments_are_named(run, total):
    out = np.zeros(5)
    with pytest.raises(OverflowError, match="argument 0: 256 does not fit in i8"):
        run("scalars", 256, 0, 0, 0, False, out)
    with pytest.raises(TypeError, match="argument 0"):
        run("scalars", 1.5, 0, 0, 0, False, out)
    with pytest.raises(gpuatomic.Error, match="no kernel named 'bmup'"):
        run("bmup", out, out)
    with pytest.raises(TypeError, match="takes 2 arguments, not 1"):
        total.launch(out, grid=1, block=1)
    with pytest.raises(TypeError, match=r"argument 0: .* not list"):
        total.launch([0.0], out, grid=1, block=1)
    with pytest.raises(gpuatomic.Error, match=r"argument 0: wrong element type"):
        total.launch(np.zeros(1, np.float32), out, grid=1, block=1)
    with pytest.raises(ValueError, match="grid"):
        total.launch(out[:1], out, grid=-1, block=1)


def test_two_threads_compile_and_launch_at_once(examples, level_zero):
    def work(optimize):
        bundle = gpuatomic.compile(
            examples / "sum.mlir", level_zero, kernel="sum", optimize=optimize
        )
        program, out = level_zero.load(bundle), np.zeros(1)
        for _ in range(50):
            program.launch(out, np.full(1000, 1.0 + optimize), grid=16, block=64)
        return out[0]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, [False, True])) == [50_000, 100_000]

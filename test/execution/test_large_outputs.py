"""Outputs that are too large for declared workgroup memory, or for the device's cache."""

import json
import re

import numpy as np
import pytest
from c_kernels import to_llvm, write_c_kernel
from devices import assert_remarks, list_variants, on, on_llvm, only_on, shadow
from kernels import write_kernel, zeros
from launch import ROOT, call

SWEEPS = "swept in parts"
CACHE_BYTES = 2**20
GRID, BLOCK = [4201], [131]
COUNT = GRID[0] * BLOCK[0]
SCATTER = """
    %key = memref.load %keys[%i]
    %cell = arith.index_cast %key : i32 to index
    %v = memref.load %values[%i]
    %0 = gpuatomic.modify addf %v, %bins[%cell] fastmath<reassoc>"""


def scatter(cells, count=COUNT, is_skewed=False):
    """Bins start at -0, and some get only that, or a NaN."""
    random = np.random.default_rng(cells)
    keys = random.integers(0, cells, count, np.int32)
    if is_skewed:
        keys[::2] = (cells - 1) // (1 + keys[::2] % 50)
    values = random.choice(np.array([-0.0, 1, 2, -3], np.float32), count)
    values[::100_003] = np.nan
    return {"bins": -zeros("f32", cells), "keys": keys, "values": values}


def check(device, bundle, arguments, variant, grid=GRID):
    expected = arguments["bins"].copy()
    np.add.at(expected, arguments["keys"], arguments["values"])
    outcome = device.check(bundle, arguments, grid, BLOCK, {}, read=["bins"])
    assert outcome.variant == variant
    np.testing.assert_array_equal(outcome.outputs[0], expected)
    np.testing.assert_array_equal(*(np.signbit(a[a == 0]) for a in (outcome.outputs[0], expected)))


# Twice the cache takes eight sweeps. The skewed keys, and those of the small output, take none.
SHAPES = [(2**19 + 77, False), (2**19 + 77, True), (2**16, False)]


@on("lavapipe")
def test_sweeps_from_mlir(device):
    arguments = shadow(scatter(9, 1), ["bins"])
    bundle = device.compile_as_gpu(write_kernel(SCATTER, arguments), cache_bytes=CACHE_BYTES)
    promised = device.compile_as_gpu(
        write_kernel(SCATTER, arguments), "--assume-disjoint", cache_bytes=CACHE_BYTES
    )
    assert_remarks(bundle, absent=[SWEEPS])
    assert_remarks(promised, SWEEPS)
    for cells, is_skewed in SHAPES:
        apart = scatter(cells, is_skewed=is_skewed)
        check(device, promised, shadow(apart, ["bins"]), "test")
        check(device, bundle, apart | {"bins_shadow": zeros("f32")}, "test_cached")


@on_llvm("intel-by-4")
def test_sweeps(device):
    source = write_c_kernel(
        "ATOMIC(add, bins + keys[i], values[i]);", shadow(scatter(9, 1), ["bins"])
    )
    flags = ["--reassociate", "--assume-disjoint"]
    bundle = device.compile_as_gpu(to_llvm(device, source), *flags, cache_bytes=CACHE_BYTES)
    assert_remarks(bundle, SWEEPS)
    for cells, is_skewed in SHAPES:
        check(device, bundle, shadow(scatter(cells, is_skewed=is_skewed), ["bins"]), "test")


@on_llvm("intel-by-4")
@pytest.mark.parametrize(
    "body",
    ["ATOMIC(add, bins + keys[i], 1); keys[i] += 1;", "ATOMIC(add, bins + keys[i], bins[i]);"],
)
def test_thread_that_would_do_more_if_it_ran_again_is_not_swept(device, body):
    arguments = {"bins": zeros("i32"), "keys": zeros("i32")}
    source = to_llvm(device, write_c_kernel(body, arguments))
    bundle = device.compile_as_gpu(source, "--assume-disjoint", cache_bytes=CACHE_BYTES)
    assert_remarks(bundle, "a cache of", absent=[SWEEPS])


@only_on("cuda")
def test_table_in_the_memory_of_the_launch(device):
    bundle = device.compile(write_kernel(SCATTER, scatter(9, 1)))
    assert list_variants(bundle) == ["test_private", "test_large", "test_partial", "test_cached"]
    sizes = {12_289: "large", 40_001: "large", 70_001: "partial", 200_001: "cached"}
    for cells, variant in sizes.items():
        check(device, bundle, scatter(cells, 6 * COUNT), f"test_{variant}", grid=[6 * GRID[0]])


@only_on("lavapipe")
def test_several_narrow_vectors_in_flight(device, tmp_path):
    """No CPU device adds vectors, so the kernel is optimised for a GPU that does, then lowered."""
    gpu = json.loads(device.target) | {"cpu": False, "f16": True}
    gpu["atomics"] |= {"add.f16x2": "native", "add.f16x4": "native"}
    (tmp_path / "gpu.json").write_text(json.dumps(gpu))
    passes = [f"--gpuatomic-attach-target=target={tmp_path}/gpu.json", "--gpuatomic-plan-launches"]
    passes += ["--gpuatomic-assume=assume-relaxed", "--cse", "--gpuatomic-optimize-kernels"]
    source = call("atomic-opt", ROOT / "bench/kernels/rows.mlir", *passes).stdout
    packed = source[source.index("@rows_f16_packed") : source.index("@rows_f16(")]
    steps = re.findall(r"(vector.load|gpuatomic.modify).*vector<2xf16>", packed)
    assert steps[:8] == ["vector.load"] * 4 + ["gpuatomic.modify"] * 4

    random = np.random.default_rng(0)
    keys, values = random.integers(0, 4001, 4099, np.int32), random.integers(-3, 4, (4099, 36))
    sums = np.zeros((4001, 36), int)
    np.add.at(sums, keys, values)
    arguments = {"out": np.float16(sums * 0), "keys": keys, "values": np.float16(values)}
    bundle = device.compile(source, "-O0", "--kernel", "rows_f16")
    grid = [-(-values.size // 131)]
    outcome = device.check(bundle, arguments, grid, BLOCK, {"out": np.float16(sums)})
    assert outcome.variant == "rows_f16_packed"

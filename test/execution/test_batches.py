"""A thread's atomics that are issued together give the serial result."""

import numpy as np
import pytest
from batch_kernels import BatchKernel
from c_kernels import to_llvm, write_c_kernel
from devices import GPUS, IS_THOROUGH, LLVM_GPUS, assert_remarks, only_on, shadow
from kernels import View, zeros
from launch import call

PHRASES = {
    "butterfly": ["idle lanes join in", "atomics share one butterfly"],
    "runs": ["runs of lanes are found once"],
    "rows": ["adjacent cells"],
}
OPERATIONS = [
    ("f32", "addf"),
    ("i32", "addi"),
    ("f64", "subf"),
    ("i64", "xori"),
    ("f32", "maxnumf"),
]
# How many kernels of each form.
KERNELS = {
    ("lavapipe", "mlir"): 3,
    ("intel-by-4", "llvm"): 3,
    ("intel", "llvm"): 1,
    ("intel-by-4", "mlir"): 0,
    **{(gpu, "mlir"): 6 for gpu in GPUS},
    **{(gpu, "llvm"): 6 for gpu in LLVM_GPUS},
}
FLAGS = ["--reassociate", "--assume-disjoint"]


def cases():
    for position, ((device, language), count) in enumerate(KERNELS.items()):
        for form in PHRASES:
            for k in range(15 if IS_THOROUGH else count):
                yield device, language, form, 30 * position + k


def check(device, bundle, kernel, arguments):
    """Any NaN will do for another, but the sign of a zero counts."""
    outcome = device.check(bundle, arguments, kernel.grid, kernel.block, {}, read=kernel.expected)
    assert outcome.variant == "test"
    for name, expected in kernel.expected.items():
        got = outcome.outputs[list(arguments).index(name)]
        np.testing.assert_array_equal(got, expected)
        np.testing.assert_array_equal(*(np.signbit(a[a == 0]) for a in (got, expected)))


@pytest.mark.parametrize(("device", "language", "form", "seed"), list(cases()), indirect=["device"])
def test_batch_kernel(device, language, form, seed):
    element, kind = OPERATIONS[(seed + len(form)) % len(OPERATIONS)]
    # Atomics that are loops share only a butterfly.
    instruction = f"{'minmax' if kind == 'maxnumf' else 'add'}.{element}.global"
    is_loop = element.startswith("f") and instruction not in device.target
    if form != "butterfly" and is_loop:
        element, kind = "f32", "subf"
    kernel = BatchKernel(seed, form, element, kind)
    arguments = shadow(kernel.arguments, kernel.expected)
    is_c = language == "llvm"
    source = to_llvm(device, kernel.as_c(arguments)) if is_c else kernel.as_mlir(arguments)
    bundle = device.compile_as_gpu(source, *FLAGS)
    assert_remarks(bundle, *PHRASES[form])
    check(device, bundle, kernel, arguments)


@only_on("lavapipe")
@pytest.mark.parametrize("seed", [0, 5, 6])
def test_vector_atomics_need_no_reassociation(device, seed, tmp_path):
    """No CPU device has them, so the kernel is optimised for a GPU that has, and then lowered."""
    kernel = BatchKernel(seed, "rows", "f32", "addf")
    arguments = shadow(kernel.arguments, kernel.expected)
    (tmp_path / "a.mlir").write_text(kernel.as_mlir(arguments))
    passes = ["--gpuatomic-assume=assume-disjoint", "--gpuatomic-optimize-kernels=target=sm_90"]
    source = call("atomic-opt", tmp_path / "a.mlir", "--cse", *passes).stdout
    assert "gpuatomic.modify addf" in source and "xf32>, memref<?xf32>" in source
    check(device, device.compile(source, "-O0"), kernel, arguments)


@only_on("intel-by-4", *LLVM_GPUS)
def test_update_does_not_wait_past_a_load_that_may_see_it(device):
    body = """
        ulong key = keys[i];
        ATOMIC(add, cells + 2 * key, 5);
        ATOMIC(add, cells + 2 * key + 1, alias[2 * key]);
        keys[i] = 0;"""
    arguments = {"cells": zeros("i32", 256), "alias": View("cells", 0, (256,))}
    arguments["keys"] = np.arange(128, dtype=np.int32)
    bundle = device.compile_as_gpu(to_llvm(device, write_c_kernel(body, arguments)))
    assert_remarks(bundle, "is issued apart, because a later access", absent=PHRASES["runs"])
    device.check(bundle, arguments, [2], [64], {"cells": arguments["cells"] + 5})


@only_on("intel-by-4", *LLVM_GPUS)
def test_cells_that_a_thread_reads_back_stay_in_its_lane(device):
    body = """
        for (int k = 0; k < 3; ++k)
          ATOMIC(add, cells + 3 * i + k, k + 1);
        seen[i] = cells[3 * i + picks[i]];"""
    picks = np.arange(128, dtype=np.int32) % 3
    arguments = {"cells": zeros("i32", 384), "seen": picks * 0, "picks": picks}
    source = to_llvm(device, write_c_kernel(body, arguments))
    bundle = device.compile_as_gpu(source, *FLAGS)
    assert_remarks(bundle, absent=["adjacent lanes"])
    device.check(bundle, arguments, [2], [64], {"seen": picks + 1})


@only_on("intel-by-4", *LLVM_GPUS)
def test_reconverging_twice_under_one_condition(device):
    """Idle lanes join in two butterflies and two tickets, one after the other."""
    body = """
        int row = rows[get_group_id(0)], v = values[i];
        if (v > 0) {
          ATOMIC(add, sums + 2 * row, v);
          ATOMIC(add, sums + 2 * row + 1, 2 * v);
          ATOMIC(max, peaks + 2 * row, v);
          ATOMIC(max, peaks + 2 * row + 1, v + 3);
          int first = ATOMIC(add, counters, 1), second = ATOMIC(add, counters + 1, 1);
          taken[2 * first] = taken[2 * second + 1] = 1;
        }"""
    values = np.random.default_rng(0).integers(-9, 9, (5, 64), np.int32)
    totals, tops, count = values.clip(0).sum(1), values.max(1), (values > 0).sum()
    expected = {
        "sums": np.int32([totals, 2 * totals]).T.ravel(),
        "peaks": np.int32([tops, tops + 3]).T.ravel(),
        "counters": np.int32([count, count]),
        "taken": np.int32(np.arange(2 * values.size) < 2 * count),
    }
    arguments = {name: cells * 0 for name, cells in expected.items()}
    arguments |= {"rows": np.arange(5, dtype=np.int32), "values": values.ravel()}
    arguments = shadow(arguments, ["sums", "peaks", "counters"])
    bundle = device.compile_as_gpu(to_llvm(device, write_c_kernel(body, arguments)))
    assert_remarks(bundle, "idle lanes join in", "one thread adds for the workgroup")
    device.check(bundle, arguments, [5], [64], expected)


@only_on("intel-by-4", *LLVM_GPUS)
def test_values_that_a_loop_carries_past_a_butterfly(device):
    """A lane may leave the round in two places, each with other values for the next."""
    body = """
        int last = 0, count = 0;
        for (int k = 0; k < rounds; ++k) {
          int row = rows[rounds * get_group_id(0) + k], v = values[rounds * i + k];
          if (v < 0) continue;
          count += weights[v];
          if (v % 3 == 0) continue;
          ATOMIC(add, sums + 2 * row, v - last);
          ATOMIC(add, sums + 2 * row + 1, count);
          last = v;
        }
        ends[i] = 1000 * last + count;"""
    random = np.random.default_rng(0)
    values, rows = random.integers(-4, 9, (3 * 64, 7), np.int32), random.integers(0, 5, (3, 7))
    weights, sums, ends = np.arange(2, 11, dtype=np.int32), zeros("i32", 10), zeros("i32", 3 * 64)
    for i, own in enumerate(values):
        last = count = 0
        for row, v in zip(rows[i // 64], own, strict=True):
            count += weights[v] * (v >= 0)
            if v >= 0 and v % 3:
                sums[2 * row : 2 * row + 2] += v - last, count
                last = v
        ends[i] = 1000 * last + count
    arguments = {"sums": 0 * sums, "ends": 0 * ends, "rows": np.int32(rows.ravel())}
    arguments |= {"values": values.ravel(), "weights": weights, "rounds": np.int32(7)}
    arguments = shadow(arguments, ["sums"])
    bundle = device.compile_as_gpu(to_llvm(device, write_c_kernel(body, arguments)), *FLAGS)
    assert_remarks(bundle, "idle lanes join in")
    device.check(bundle, arguments, [3], [64], {"sums": sums, "ends": ends})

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
        ATOMIC(add, cells + 2 * i, 5);
        ATOMIC(add, cells + 2 * i + 1, alias[2 * i]);"""
    arguments = {"cells": zeros("i32", 256), "alias": View("cells", 0, (256,))}
    bundle = device.compile_as_gpu(to_llvm(device, write_c_kernel(body, arguments)))
    assert_remarks(bundle, "is issued apart, because a later access", absent=["adjacent lanes"])
    device.check(bundle, arguments, [2], [64], {"cells": arguments["cells"] + 5})

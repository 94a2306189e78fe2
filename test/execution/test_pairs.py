"""Lanes whose 16-bit cells make up a word share an atomic, and the others keep their own."""

import json

import numpy as np
import pytest
from c_kernels import to_llvm, write_c_kernel
from devices import GPUS, assert_remarks, only_on, shadow
from kernels import write_kernel
from launch import call

PAIRS = "neighbouring lanes share a word's atomic"
GRID, BLOCK = [3], [61]
COUNT = GRID[0] * BLOCK[0]
BODY = """
    %v = memref.load %values[%i]
    %runs = arith.cmpf une, %v, `0.0 : f16` : f16
    scf.if %runs {
      %at = arith.addi %i, `OFFSET` : index
      %0 = gpuatomic.modify subf %v, %out[%at]
    }"""


def draw(offset):
    """A lane whose value is 0 stays out. Beside the cells are a NaN's payload and a -0."""
    values = np.float16(np.random.default_rng(offset).integers(-2, 3, COUNT))
    out = np.resize(np.uint16([0x7D01, 0x8000]), COUNT + 3).view(np.float16)
    cells = np.flatnonzero(values) + offset
    out[cells] = 7
    expected = out.copy()
    expected[cells] -= values[values != 0]
    return shadow({"out": out, "values": values}, ["out"]), {"out": expected}


@only_on("lavapipe", *GPUS)
@pytest.mark.parametrize("offset", [0, 1])
def test_gaps_and_odd_starts(device, offset, tmp_path):
    arguments, expected = draw(offset)
    source = write_kernel(BODY.replace("OFFSET", str(offset)), arguments)
    if device.driver.is_gpu:
        if "add.f16x2" not in device.target and not device.target.startswith("sm_"):
            pytest.skip("needs a GPU that adds pairs of f16")
        bundle = device.compile(source)
        assert_remarks(bundle, PAIRS)
    else:
        # No CPU device adds vectors, so the kernel is optimised for a GPU that does, then lowered.
        gpu = json.loads(device.target) | {"cpu": False, "f16": True}
        gpu["atomics"]["add.f16x2"] = "native"
        (tmp_path / "gpu.json").write_text(json.dumps(gpu))
        (tmp_path / "a.mlir").write_text(source)
        optimize = f"--gpuatomic-optimize-kernels=target={tmp_path}/gpu.json"
        source = call("atomic-opt", tmp_path / "a.mlir", "--cse", optimize).stdout
        assert "vector<2xf16>, memref<?xf16>" in source
        bundle = device.compile(source, "-O0")
    device.check(bundle, arguments, GRID, BLOCK, expected)


@only_on("cuda")
def test_from_llvm_ir(device):
    arguments, expected = draw(1)
    body = "if (values[i] != 0) ATOMIC(sub, out + i + 1, values[i]);"
    bundle = device.compile(to_llvm(device, write_c_kernel(body, arguments)))
    assert_remarks(bundle, PAIRS)
    device.check(bundle, arguments, GRID, BLOCK, expected)

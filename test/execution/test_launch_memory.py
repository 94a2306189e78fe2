"""Workgroup memory whose size is given at launch."""

import numpy as np
import pytest
from c_kernels import PRELUDE, to_llvm
from devices import on_each_api, on_llvm
from kernels import array, write_kernel, zeros
from launch import ToolError

TWO_LOCALS = """
kernel void test(global float *out, global const int *key, local char *seen, local float *part,
                 int n) {
  int t = get_local_id(0);
  if (t < n) part[t] = seen[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  int k = key[get_global_id(0)] % n;
  ATOMIC(add, part + k, 0.5f);
  ATOMIC(or, seen + k, 2);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < n) ATOMIC(add, out + t, part[t] * seen[t]);
}"""


@on_llvm("intel-by-4", "pocl")
def test_local_pointers(device):
    bundle = device.compile(to_llvm(device, PRELUDE + TWO_LOCALS))
    keys = array("i32", np.arange(256) ** 2)
    arguments = {
        "out": zeros("f32", 7),
        "key": keys,
        "seen": "local=7",
        "part": "local=28",
        "n": np.int32(7),
    }
    expected = {"out": array("f32", np.bincount(keys % 7, minlength=7))}
    device.check(bundle, arguments, [4], [64], expected)
    for wrong, message in [("i64=7", "expected local memory"), ("local=99999999", "past the")]:
        with pytest.raises(ToolError, match=message):
            device.check(bundle, arguments | {"seen": wrong}, [4], [64], {})


BYTES = "memref<?xi8, #gpu.address_space<workgroup>>"
FLOATS = "memref<?xf32, #gpu.address_space<workgroup>>"
DYNAMIC = f"""
    %n = memref.dim %out, `0` : memref<?xf32>
    %raw = gpu.dynamic_shared_memory : {BYTES}
    %part = memref.view %raw[`16`][%n] : {BYTES} to {FLOATS}
    %size = gpu.block_dim x
    scf.for %k = %thread to %n step %size {{
      memref.store `0.0 : f32`, %part[%k] : {FLOATS}
    }}
    memref.store `0.5 : f32`, %fixed[%thread]
    gpu.barrier
    %key = memref.load %keys[%i]
    %at = arith.index_cast %key : i32 to index
    %half = memref.load %fixed[`63`]
    %0 = gpuatomic.modify addf %half, %part[%at] scope(workgroup) : f32, {FLOATS}
    gpu.barrier
    scf.for %k = %thread to %n step %size {{
      %sum = memref.load %part[%k] : {FLOATS}
      %1 = gpuatomic.modify addf %sum, %out[%k]
    }}"""
SOURCE = write_kernel(DYNAMIC, {"out": zeros("f32"), "keys": zeros("i32")}, {"fixed": "64xf32"})


@on_each_api
def test_dynamic_shared_memory(device):
    keys = np.random.default_rng(0).integers(0, 1000, 4096, np.int32)
    arguments = {"out": zeros("f32", 1000), "keys": keys}
    bundle = device.compile(SOURCE)
    expected = {"out": array("f32", np.bincount(keys, minlength=1000) / 2)}
    device.check(bundle, arguments, [64], [64], expected, ["--shared-bytes=4016"])
    with pytest.raises(ToolError, match="leaves room for"):
        device.check(bundle, arguments, [64], [64], {}, ["--shared-bytes=99999999"])

"""Atomics as CUDA's headers and libraries spell them are raised, and give their results.

Each test compiles for sm_90 and assembles the PTX on any machine, and runs where there is a GPU.
"""

import numpy as np
import pytest
from c_kernels import CUDA, cuda_to_llvm
from devices import Device, list_operations, only_on, read_manifest
from kernels import array, zeros
from launch import call
from test_exact_llvm import EXACT, add_up, draw_floats

on_hopper = only_on("cuda")
PRELUDE = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda/atomic>
#define KERNEL extern "C" __global__ void test
#define I (blockIdx.x * blockDim.x + threadIdx.x)
"""


@pytest.fixture
def device(request, store, open_device):
    """It is opened only at a launch, so that what comes before that runs with no GPU."""
    if (store.folder / "cuda.target").exists():
        return open_device(request.param)
    return Device(request.param, store, "sm_90")


def build(device, ir, *flags):
    """Gives the bundle, and its PTX."""
    bundle = device.compile(ir, "--cuda-atomics", *flags)
    ptx = device.compile(ir, "--cuda-atomics", *flags, "--emit=ptx")
    if device.store.can_compile:
        chip = read_manifest(bundle)["target"].get("chip_specific") and "sm_90a"
        call(CUDA / "bin" / "ptxas", ptx, "-arch", chip or "sm_90", "-o", "/dev/null")
    return bundle, ptx.read_text()


@on_hopper
def test_headers_and_libcudacxx(device):
    source = """KERNEL(__half *h, __nv_bfloat16 *b, __half2 *pair, int *n, long long *most,
                       int *flag, int *data) {
      if (I < 200) {
        atomicAdd(h, __half(1));
        atomicAdd(b, __nv_bfloat16(1));
        atomicAdd(pair, __half2(1, -2));
      }
      cuda::atomic_ref<int, cuda::thread_scope_device>(*n).fetch_add(2, cuda::memory_order_relaxed);
      cuda::atomic_ref<long long>(*most).fetch_max(I - 5ll, cuda::memory_order_relaxed);
      cuda::atomic_ref<int, cuda::thread_scope_block> ready(flag[blockIdx.x]);
      if (threadIdx.x == 0) {
        data[blockIdx.x] = 40;
        ready.store(1, cuda::memory_order_release);
      } else if (threadIdx.x == 32) {
        while (!ready.load(cuda::memory_order_acquire)) {}
        data[blockIdx.x] += 2;
      }
    }"""
    bundle, ptx = build(device, cuda_to_llvm(device, PRELUDE + source), "--require-native")
    raised = {"addf f16", "addf bf16", "addf vector<2xf16>", "addi i32", "maxs i64"}
    assert set(list_operations(bundle)) == raised | {"load i32", "store i32"}
    assert "st.release.cta" in ptx and "ld.acquire.cta" in ptx and "isspacep" not in ptx
    expected = {
        "h": array("f16", 200),
        "b": array("bf16", 200),
        "pair": array("f16", [200, -400]),
        "n": array("i32", 1024),
        "most": array("i64", 506),
        "flag": array("i32", [1] * 8),
        "data": array("i32", [42] * 8),
    }
    device.check(bundle, {k: np.zeros_like(v) for k, v in expected.items()}, [8], [64], expected)


PREDICATED = r"""
define ptx_kernel void @test(ptr addrspace(1) %sum, ptr addrspace(1) %pair, ptr %n, ptr %olds) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %odd = trunc i32 %i to i1
  %old = call i32 asm sideeffect "mov.u32 $0, 0x7;\0A\09@$3 atom.global.gpu.acq_rel.add.f32 $0, [ $1 + 4 ], $2;", "=r,l,r,b"(ptr addrspace(1) %sum, i32 0, i1 %odd)
  %at = getelementptr i32, ptr %olds, i32 %i
  store i32 %old, ptr %at
  %two = call { float, float } asm sideeffect "mov.u32 $0, 0x0; mov.u32 $1, 0x0; @!$5 atom.global.gpu.relaxed.add.v2.f32 { $0, $1 }, [ $2 + 0 ], { $3, $4 };", "=r,=r,l,r,r,b"(ptr addrspace(1) %pair, float 1.0, float 3.0, i1 %odd)
  call void asm sideeffect "{ .reg .pred p; isspacep.global p, $0; @p red.max.relaxed.gpu.global.u32 [$0], $1; @!p red.max.relaxed.gpu.u32 [$0], $1; }", "l,r,~{memory}"(ptr %n, i32 %i)
  ret void
}"""  # noqa: E501


@on_hopper
def test_predicated_forms_in_a_module_with_no_triple(device):
    bundle, _ = build(device, PREDICATED)
    assert list_operations(bundle) == ["addf f32", "addf vector<2xf32>", "maxu i32"]
    arguments = {
        "sum": array("f32", [0, 2]),
        "pair": zeros("f32", 2),
        "n": zeros("i32"),
        "olds": zeros("i32", 64),
    }
    expected = {
        "pair": array("f32", [32, 96]),
        "n": array("i32", 63),
        "olds": array("i32", [7, 0x40000000] * 32),
    }
    device.check(bundle, arguments, [1], [64], expected)


WIDE = """target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %wide, ptr %slot, ptr %won, ptr %sums, ptr %most, i128 %pair) {
  %a = atomicrmw add ptr %wide, i128 18446744073709551615 syncscope("device") monotonic
  %r = cmpxchg ptr %slot, i128 -1, i128 %pair syncscope("device") acq_rel monotonic
  %ok = extractvalue {i128, i1} %r, 1
  %one = zext i1 %ok to i32
  %b = atomicrmw add ptr %won, i32 %one syncscope("device") monotonic
  %c = atomicrmw fadd ptr %sums, <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0> monotonic
  %seen = load atomic i128, ptr %slot syncscope("device") acquire, align 16
  store atomic i128 %seen, ptr %most syncscope("device") release, align 16
  ret void
}"""


@on_hopper
def test_128_bits(device):
    bundle, ptx = build(device, WIDE)
    # Another 128-bit atomic could see a vector add half done, so that takes a loop here.
    assert "cas.b128" in ptx and "add.v4.f32" not in ptx
    arguments = {
        "wide": zeros("i64", 2),
        "slot": array("i64", [-1, -1]),
        "won": zeros("i32"),
        "sums": zeros("f32", 4),
        "most": zeros("i64", 2),
        "low": np.int64(5),
        "high": np.int64(6),
    }
    expected = {
        "wide": array("i64", [-4096, 4095]),
        "slot": array("i64", [5, 6]),
        "won": array("i32", 1),
        "sums": array("f32", np.arange(1, 5) * 4096),
        "most": array("i64", [5, 6]),
    }
    device.check(bundle, arguments, [32], [128], expected)


VECTORS = """target triple = "nvptx64-nvidia-cuda"
define ptx_kernel void @test(ptr %sums, ptr %most, ptr %least, ptr %values) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr <8 x half>, ptr %values, i32 %i
  %v = load <8 x half>, ptr %at
  %two = load <2 x half>, ptr %at
  %a = atomicrmw fadd ptr %sums, <4 x float> <float 1.0, float 2.0, float 3.0, float 4.0> monotonic
  %b = atomicrmw fmax ptr %most, <8 x half> %v monotonic
  %c = atomicrmw fmin ptr %least, <2 x half> %two monotonic
  ret void
}"""


@on_hopper
def test_wide_vectors_are_one_instruction(device):
    bundle, ptx = build(device, VECTORS, "--require-native")
    assert "add.v4.f32" in ptx and "max.noftz.v4.f16x2" in ptx and "min.noftz.v2.f16 " in ptx
    values = np.random.default_rng(0).choice([np.nan, -3, 6e-8, 1.5, np.inf], (3, 8))
    values = array("f16", np.vstack([values, np.full((1, 8), -7.0)]))
    arguments = {
        "sums": zeros("f32", 4),
        "most": array("f16", [np.nan, -1] * 4),
        "least": array("f16", [np.nan, -9]),
        "values": values,
    }
    expected = {
        "sums": array("f32", [4, 8, 12, 16]),
        "most": np.fmax(arguments["most"], np.fmax.reduce(values)),
        "least": array("f16", [-7, -9]),
    }
    device.check(bundle, arguments, [1], [4], expected)


COMPLEX = """gpu.module @kernels {
  gpu.func @test(%z: memref<?xcomplex<f64>>, %olds: memref<?xcomplex<f64>>) kernel {
    %i = gpu.global_id x
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %step = complex.constant [1.0, -1.0] : complex<f64>
    %turn = complex.constant [0.0, 1.0] : complex<f64>
    %old = gpuatomic.modify addf %step, %z[%c0] : complex<f64>, memref<?xcomplex<f64>>
    memref.store %old, %olds[%i] : memref<?xcomplex<f64>>
    %0 = gpuatomic.modify mulf %turn, %z[%c1] : complex<f64>, memref<?xcomplex<f64>>
    gpu.return
  }
}"""


@on_hopper
def test_complex_f64_as_a_whole(device):
    bundle, ptx = build(device, COMPLEX)
    assert "cas.b128" in ptx
    arguments = {"z": array("complex<f64>", [0, 2 + 3j]), "olds": zeros("complex<f64>", 999)}
    expected = {"z": array("complex<f64>", [999 - 999j, 3 - 2j])}
    outcome = device.check(bundle, arguments, [9], [111], expected, read=["olds"])
    assert np.sort(outcome.outputs[1]).tolist() == [k - k * 1j for k in range(999)]


@on_hopper
def test_code_for_sm_90a_stays_so(device):
    source = 'KERNEL(float *s) { asm volatile("wgmma.fence.sync.aligned;"); atomicAdd(s, 1); }'
    bundle, ptx = build(device, cuda_to_llvm(device, PRELUDE + source, "sm_90a"))
    assert ".target sm_90a" in ptx
    device.check(bundle, {"s": zeros("f32")}, [2], [128], {"s": array("f32", 256)})


@on_hopper
def test_dynamic_shared_memory_past_48_kib(device):
    source = """KERNEL(int *out, int cells) {
      extern __shared__ int own[];
      for (int k = threadIdx.x; k < cells; k += blockDim.x) own[k] = k;
      __syncthreads();
      atomicAdd(out, own[cells - 1 - threadIdx.x]);
    }"""
    bundle, _ = build(device, cuda_to_llvm(device, PRELUDE + source))
    arguments = {"out": zeros("i32"), "cells": np.int32(40000)}
    expected = {"out": array("i32", 3 * sum(range(40000 - 64, 40000)))}
    device.check(bundle, arguments, [3], [64], expected, ["--shared-bytes=160000"])


@on_hopper
def test_exact_sums_of_floats_and_pairs(device):
    source = """KERNEL(float *rows, __half2 *pair, const int *keys, const float *values) {
      if (keys[I] < 0) return;
      for (int c = 0; c < 9; ++c) atomicAdd(rows + 9 * keys[I] + c, values[9 * I + c]);
      atomicAdd(pair, __half2(1, -2));
    }"""
    bundle = device.compile(cuda_to_llvm(device, PRELUDE + source), "--cuda-atomics", EXACT)
    assert len(read_manifest(bundle)["kernels"][0]["after"]) == 2
    keys, values = np.arange(4800, dtype=np.int32) % 8 - 1, draw_floats((4800, 9), np.float32)
    expected = {"rows": add_up("f32", 63, 9 * keys[:, None] + np.arange(9), values)}
    expected["pair"] = array("f16", [4200, -8400])
    for block in (1, 48, 960):
        order = np.random.default_rng(block).permutation(keys.size)
        arguments = {"rows": zeros("f32", 63), "pair": zeros("f16", 2)}
        arguments |= {"keys": keys[order], "values": values[order]}
        device.check(bundle, arguments, [keys.size // block], [block], expected)

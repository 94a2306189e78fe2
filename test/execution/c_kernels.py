"""Turns a kernel's body in OpenCL C into LLVM IR for a device, as kernels.py does for MLIR.

The parameters come from NumPy values: an array is a global pointer. A body can use `i`, the global
id along x, and `ATOMIC(add, pointer, value)`, which is relaxed.
"""

import hashlib
import shutil
from pathlib import Path

import numpy as np
from kernels import View, element_of
from launch import ROOT, call

C_TYPES = {
    "i8": "char",
    "i16": "short",
    "i32": "int",
    "i64": "long",
    "f16": "_Float16",
    "f32": "float",
    "f64": "double",
}
PRELUDE = """
#define ATOMIC(kind, pointer, value) \\
  __scoped_atomic_fetch_##kind(pointer, value, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)
#ifdef __NVPTX__
#define READ(name, d) (ulong)(uint)(d == 0 ? __nvvm_read_ptx_sreg_##name##_x() \\
  : d == 1 ? __nvvm_read_ptx_sreg_##name##_y() : __nvvm_read_ptx_sreg_##name##_z())
#define get_local_id(d) READ(tid, d)
#define get_group_id(d) READ(ctaid, d)
#define get_local_size(d) READ(ntid, d)
#define get_num_groups(d) READ(nctaid, d)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (get_num_groups(d) * get_local_size(d))
#define barrier(flags) __syncthreads()
#endif
"""


def declare(name, arguments, restricted):
    value = arguments[name]
    value = arguments[value.base] if isinstance(value, View) else value
    element = C_TYPES[element_of(value)]
    if not isinstance(value, np.ndarray):
        return f"{element} {name}"
    return f"global {element} *{'restrict ' if name in restricted else ''}{name}"


def write_c_kernel(body, arguments, helpers="", restricted=(), packed=0):
    """Gives a whole file. The first `packed` arguments go by value in a struct, `fields`."""
    parameters = [declare(name, arguments, restricted) for name in arguments]
    if packed:
        helpers += f"\nstruct Fields {{ {'; '.join(parameters[:packed])}; }};"
        parameters[:packed] = ["struct Fields fields"]
    signature = f"kernel void test({', '.join(parameters)})"
    return f"{PRELUDE}{helpers}\n{signature} {{\nulong i = get_global_id(0);\n{body}\n}}\n"


CUDA = ROOT / ".toolchain" / "cuda"
CUDA_FLAGS = [f"--cuda-path={CUDA}", "-Wno-unknown-cuda-version"]


def to_llvm(device, source, level="-O2"):
    """Gives the IR for the device's triple. The store keeps it for a replay."""
    flags = ["-cl-std=CL2.0", level, "-S", "-emit-llvm", "--target=spirv64"]
    if device.driver.api == "cuda":
        flags[-1:] = ["--target=nvptx64-nvidia-cuda", "-march=sm_70", "-nogpulib"]
    return run_clang(device, source, ".cl", flags)


def cuda_to_llvm(device, source, chip="sm_90"):
    """As `to_llvm`, for a whole file of CUDA, with the toolkit's headers."""
    flags = ["--cuda-device-only", f"--offload-arch={chip}", "-O2", "-S", "-emit-llvm"]
    return run_clang(device, source, ".cu", flags, CUDA_FLAGS)


def run_clang(device, source, suffix, flags, paths=()):
    key = hashlib.sha256(f"{source}{flags}".encode()).hexdigest()[:20]
    path, output = (device.store.folder / f"{key}{end}" for end in (suffix, ".ll"))
    if device.store.can_compile:
        clang = shutil.which("clang-22")
        assert clang, "clang-22 is missing: ./dev build installs it"
        path.write_text(source)
        call(Path(clang), path, *flags, *paths, "-o", output)
    return output.read_text()

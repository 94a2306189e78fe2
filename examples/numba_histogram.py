"""Compiles a Numba kernel through gpuatomic, and times it beside Numba's own code.

It needs numba-cuda, an NVIDIA GPU and `atomic-compile`, from build/bin or GPUATOMIC_BIN.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
from launch import find_tool
from llvmlite import binding
from numba import cuda
from numba.cuda.cudadrv import nvvm


@contextmanager
def through_gpuatomic(*flags: str) -> Iterator[None]:
    """Meanwhile Numba gets the PTX of each kernel that it compiles from here, not from NVVM."""

    def compile_ir(modules: str | list[str], **options: Any) -> bytes:
        texts = [modules] if isinstance(modules, str) else modules
        linked, *rest = map(binding.parse_assembly, texts)
        for module in rest:
            linked.link_in(module)
        target = options["arch"].replace("compute", "sm")
        command = [str(find_tool("atomic-compile")), "-", f"--target={target}", "--emit=ptx"]
        # Numba's atomics are relaxed, but llvmlite rewrites its float adds as seq_cst.
        command.append("--cuda-atomics")
        ir = str(linked).encode()
        return subprocess.check_output([*command, *flags, "-o", "-"], input=ir)

    with patch.object(nvvm, "compile_ir", compile_ir):
        yield


def histogram(bins: Any, keys: Any, weights: Any) -> None:
    i = cuda.grid(1)
    if i < keys.size:
        cuda.atomic.add(bins, keys[i], weights[i])


def measure(keys: Any, weights: Any) -> tuple[list[float], float]:
    """Compiles the kernel, and gives the bins and the milliseconds of its second launch."""
    # With link-time optimisation Numba expects another format than PTX.
    kernel = cuda.jit(histogram, lto=False)[keys.size // 256, 256]
    start, stop = cuda.event(), cuda.event()
    for _ in range(2):
        bins = cuda.to_device(np.zeros(64))
        start.record()
        kernel(bins, keys, weights)
        stop.record()
        stop.synchronize()
    return bins.copy_to_host().tolist(), cuda.event_elapsed_time(start, stop)


def main() -> int:
    keys, weights = np.random.default_rng(0).integers(0, 64, (2, 1 << 24), np.int32)
    inputs = cuda.to_device(keys), cuda.to_device(weights.astype(np.float64))
    own, own_time = measure(*inputs)
    with through_gpuatomic("--reassociate"):
        ours, our_time = measure(*inputs)
    is_right = own == ours == np.bincount(keys, weights).tolist()
    print("right" if is_right else "WRONG")
    print(f"Numba: {own_time:.3f} ms; with gpuatomic: {our_time:.3f} ms")
    return 0 if is_right else 1


if __name__ == "__main__":
    sys.exit(main())

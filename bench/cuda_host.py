"""A plain CUDA host: it loads PTX or a cubin, and launches a kernel with the user's own grid.

Nothing of our runtime takes part.
"""

import ctypes
import statistics
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from ctypes import byref, c_float, c_size_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from launch import Array, Problem

SCALARS = {"i32": np.int32, "i64": np.int64, "f32": np.float32, "f64": np.float64}


@cache
def open_driver() -> ctypes.CDLL:
    driver = ctypes.CDLL("libcuda.so.1")
    context = c_void_p()
    if driver.cuInit(0) or driver.cuDevicePrimaryCtxRetain(byref(context), 0):
        raise RuntimeError("CUDA has no device")
    driver.cuCtxSetCurrent(context)
    return driver


def cu(name: str, *arguments: Any) -> None:
    if status := getattr(open_driver(), f"cu{name}")(*arguments):
        raise RuntimeError(f"cu{name} gave error {status}")


def create(name: str, *arguments: Any) -> c_void_p:
    """Calls a function whose first argument receives a handle."""
    handle = c_void_p()
    cu(name, byref(handle), *arguments)
    return handle


@cache
def load_kernel(module: Path, name: str) -> c_void_p:
    return create("ModuleGetFunction", load_module(module), name.encode())


@cache
def load_module(path: Path) -> c_void_p:
    return create("ModuleLoadData", path.read_bytes())


def start(kernel: c_void_p, grid: Sequence[int], block: Sequence[int], values: list[Array]) -> None:
    pointers = (c_void_p * len(values))(*(value.ctypes.data for value in values))
    shape = [*grid, 1, 1][:3] + [*block, 1, 1][:3]
    cu("LaunchKernel", kernel, *shape, 0, None, pointers, None)


def upload(address: c_void_p, array: Array) -> None:
    cu("MemcpyHtoD_v2", address, c_void_p(array.ctypes.data), c_size_t(array.nbytes))


def download(address: c_void_p, like: Array) -> Array:
    array = np.empty_like(like)
    cu("MemcpyDtoH_v2", c_void_p(array.ctypes.data), address, c_size_t(array.nbytes))
    return array


def time_kernel(
    module: Path, name: str, problem: Problem, outputs: Iterable[int], repeats: int
) -> tuple[float, dict[int, Array]]:
    """Gives the median time in milliseconds, and the outputs. The module must have `spin`."""
    with ExitStack() as cleanup:
        values, buffers = [], {}
        for position, argument in enumerate(problem.arguments):
            if isinstance(argument, str):
                element, _, text = argument.partition("=")
                values.append(np.array(SCALARS[element](text)))
                continue
            address = create("MemAlloc_v2", c_size_t(argument.nbytes))
            cleanup.callback(cu, "MemFree_v2", address)
            buffers[position] = address, np.ascontiguousarray(argument)
            upload(*buffers[position])
            values.append(np.array(address.value, np.uint64))

        kernel, spin = load_kernel(module, name), load_kernel(module, "spin")
        before, after = create("EventCreate", 0), create("EventCreate", 0)
        times = []
        for _ in range(1 + repeats):
            for position in outputs:
                upload(*buffers[position])
            start(spin, [1], [1], [])
            cu("EventRecord", before, None)
            start(kernel, problem.grid, problem.block, values)
            cu("EventRecord", after, None)
            cu("EventSynchronize", after)
            milliseconds = c_float()
            cu("EventElapsedTime", byref(milliseconds), before, after)
            times.append(milliseconds.value)
        return statistics.median(times[1:]), {k: download(*buffers[k]) for k in outputs}

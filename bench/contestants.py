"""Times one workload, compiled by us or written for a peer.

Every time is the median over several runs, by the device's own clock, after one warm-up, with the
output restored before each run.
"""

import ctypes
import shutil
import statistics
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from cuda_host import time_kernel
from launch import ROOT, Array, Problem, call, launch
from workloads import DETERMINISTIC, INDEX_ADD, NVCC, PLAIN, PLAIN_LOOP, Workload


@dataclass
class Timing:
    milliseconds: float | None
    outputs: dict[int, Array]
    variant: str = ""


def bundle_path(folder: Path, device: str, workload: Workload, level: str) -> Path:
    """Workloads that differ only in their input share a bundle."""
    name = "".join([workload.kernel, workload.source.suffix, level, *workload.flags])
    return folder / device.partition(":")[0] / f"{name}.{'ptx' if is_cuda(workload) else 'gab'}"


def is_cuda(workload: Workload) -> bool:
    return workload.source.suffix == ".cu"


def find_nvcc() -> Path:
    return Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()


@cache
def get_compiler_input(source: Path, folder: Path) -> Path:
    """Gives MLIR as it is, and CUDA or OpenCL C as the LLVM IR that clang makes of it."""
    if source.suffix == ".mlir":
        return source
    flags = ["--target=spirv64", "-cl-std=CL2.0"]
    if source.suffix == ".cu":
        flags = ["--cuda-device-only", "--cuda-gpu-arch=sm_70", "-Wno-unknown-cuda-version"]
        flags.append(f"--cuda-path={find_nvcc().parents[1]}")
    output = folder / f"{source.stem}.bc"
    call(Path("clang-22"), *flags, "-O3", "-emit-llvm", "-c", source, "-o", output)
    return output


def time_own_launch(module: Path, workload: Workload, problem: Problem, repeats: int) -> Timing:
    milliseconds, outputs = time_kernel(module, workload.kernel, problem, problem.expected, repeats)
    return Timing(milliseconds, outputs, workload.kernel)


def time_bundle(bundle: Path, device: str, problem: Problem, repeats: int) -> Timing:
    repeat = ["--repeat", str(repeats)] if repeats else []
    outcome = launch(bundle, problem, ["--device", device, *repeat])
    return Timing(outcome.milliseconds if repeats else None, outcome.outputs, outcome.variant)


def time_peer(name: str, workload: Workload, problem: Problem, folder: Path) -> Timing:
    if name == NVCC:
        return time_own_launch(folder / "programs.cubin", workload, problem, workload.repeats)
    arrays = [np.asarray(argument) for argument in problem.arguments]
    # These take up to half a second a run, and vary little.
    repeats = 3 if name in (PLAIN_LOOP, DETERMINISTIC) else workload.repeats
    if name == PLAIN and workload.kernel.startswith("sum"):
        repeats = 3
    if name in (INDEX_ADD, DETERMINISTIC):
        return time_index_add(arrays, repeats, deterministic=name == DETERMINISTIC)
    return time_cuda(folder / "peers.so", f"{name}/{workload.kernel}", arrays, repeats)


def build_cuda_peers(folder: Path, architecture: str) -> None:
    nvcc, programs = find_nvcc(), ROOT / "bench" / "kernels" / "programs.cu"
    call(nvcc, "-O3", f"-arch={architecture}", "-cubin", programs, "-o", folder / "programs.cubin")
    source, library = ROOT / "bench" / "peers.cu", folder / "peers.so"
    if library.exists() and library.stat().st_mtime > source.stat().st_mtime:
        return
    flags = ["-O3", "-std=c++17", f"-arch={architecture}", "--extended-lambda"]
    call(nvcc, *flags, "-shared", "-Xcompiler", "-fPIC", source, "-o", library)


class HostArray(ctypes.Structure):
    """As in peers.cu."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
        ("elements", ctypes.c_size_t),
        ("last_dimension", ctypes.c_size_t),
    )


def time_cuda(library: Path, name: str, arrays: list[Array], repeats: int) -> Timing:
    arrays = [arrays[0].copy(), *arrays[1:]]
    described = [HostArray(a.ctypes.data, a.nbytes, a.size, a.shape[-1]) for a in arrays]
    milliseconds = ctypes.c_float()
    run = ctypes.CDLL(str(library.resolve())).timePeer
    run.restype = ctypes.c_char_p
    table = (HostArray * len(arrays))(*described)
    if error := run(name.encode(), table, len(arrays), repeats, ctypes.byref(milliseconds)):
        raise RuntimeError(error.decode())
    return Timing(milliseconds.value, {0: arrays[0]})


def time_index_add(arrays: list[Array], repeats: int, deterministic: bool) -> Timing:
    import torch

    def upload(array: Array) -> Any:
        if array.dtype == np.uint16:
            return torch.from_numpy(array.view(np.int16)).cuda().view(torch.bfloat16)
        return torch.from_numpy(array).cuda()

    first, keys, values = map(upload, arrays)
    out = first.clone()
    torch.use_deterministic_algorithms(deterministic)
    times = []
    for _ in range(1 + repeats):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        out.copy_(first)
        # The device spins while Python queues the work, so that Python's time is not counted.
        torch.cuda._sleep(1_000_000)
        start.record()
        out.index_add_(0, keys, values)
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    result = out.view(torch.uint8).cpu().numpy().view(arrays[0].dtype)
    return Timing(statistics.median(times[1:]), {0: result})

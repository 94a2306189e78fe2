"""Checks and times the Python package on PyTorch's CUDA tensors.

With --prepare it only fills the kernel cache, which needs no GPU. A copy of that cache lets a
wheel without the compiler do the rest.
"""

import argparse
import itertools
import json
import math
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import gpuatomic
from gpuatomic import _core
from gpuatomic._launches import get_plan
from gpuatomic._layouts import Layout
from gpuatomic._plans import plan_scatter

try:
    import torch
except ImportError:
    if "--prepare" not in sys.argv:
        raise

SUM = (Path(__file__).resolve().parent.parent / "examples" / "sum.mlir").read_text()
DTYPES = {"i32": "int32", "i64": "int64", "f16": "float16", "bf16": "bfloat16", "f32": "float32"}
PEERS: dict[Any, str] = {"sum": "sum", "prod": "prod", "min": "amin", "max": "amax"}
COUNT = 1 << 26
HOST_LIMIT_US = 20

Findings = Iterator[tuple[bool, str]]
"""Whether something holds, and what it is."""


class AbsentDevice(gpuatomic.Device):
    """Has kernels compiled for a target, and loads none."""

    def __init__(self, target: str) -> None:
        self.target = json.loads(_core.describe_target(target))

    def load(self, bundle: gpuatomic.Bundle) -> Any:
        return SimpleNamespace(_handle=None)


def prepare(target: str) -> None:
    device, keys = AbsentDevice(target), Layout.dense("i32", (2,))

    def plan(reduce: str, *layouts: Layout | None, reproducible: bool = False) -> None:
        get_plan(device, plan_scatter, (reduce, 0, True, reproducible, *layouts))

    for reduce, type, shape in itertools.product(PEERS, DTYPES, [(2,), (2, 2)]):
        plan(reduce, Layout.dense(type, shape), keys, Layout.dense(type, shape))
    plan("count", keys, keys, None)
    for type in ("f32", "f64"):
        for index in (keys, Layout.dense("i32", (COUNT,))):
            values = index._replace(type=type)
            plan("sum", keys._replace(type=type), index, values, reproducible=True)
    rows = Layout.dense("f32", (1 << 12, 128))
    plan("sum", rows, keys._replace(shape=rows.shape[:1]), rows, reproducible=True)
    strided, repeated = Layout("f32", (2, 2), (2, 9)), Layout("f32", (2, 2), (0, 1))
    plan("sum", strided, Layout("i64", (2,), (2,)), repeated)
    gpuatomic.compile(SUM, target, kernel="sum", reassociate=True)


def draw(limit: int, *shape: int, dtype: str = "int32") -> Any:
    return torch.randint(limit, shape, device="cuda").to(getattr(torch, dtype))


def check_results() -> Findings:
    wrong = []
    for reduce, peer in PEERS.items():
        for dtype in DTYPES.values():
            for row in ((), (7,)):
                out, index = draw(3, 301, *row, dtype=dtype), draw(301, 5000)
                values = draw(2, 5000, *row, dtype=dtype) * 2 - 1
                spread = index.long().view(-1, *[1] * len(row)).expand_as(values)
                expected = out.double().scatter_reduce(0, spread, values.double(), peer)
                gpuatomic.scatter_reduce(out, index, values, reduce)
                if not torch.equal(out.double(), expected):
                    wrong.append((reduce, dtype, row))
    yield not wrong, f"four reductions, five types, elements and rows {wrong or ''}"

    whole, index = draw(3, 9, 40, dtype="float32"), draw(20, 600, dtype="int64")[::2]
    values, expected = draw(3, 1, 9, dtype="float32").expand(300, 9), whole.clone()
    expected.T[::2].index_add_(0, index, values)
    gpuatomic.scatter_reduce(whole.T[::2], index, values)
    yield torch.equal(whole, expected), "strided and broadcast tensors, in place"

    out, index = draw(1, 8, dtype="float32"), draw(8, 1 << 20)
    values = draw(1 << 24, 1 << 20, dtype="float32")
    expected = out.double().index_add_(0, index, values.double()).float()
    gpuatomic.scatter_reduce(out, index, values, reproducible=True)
    yield torch.equal(out, expected), "a reproducible sum is rounded once"


def check_stray_index() -> Findings:
    whole = draw(1, 4)
    index = torch.tensor([0, -1, 2, 1], dtype=torch.int32, device="cuda")
    gpuatomic.histogram(index, out=whole[1:3])
    try:
        gpuatomic.synchronize()
    except IndexError:
        yield whole.tolist() == [0, 1, 1, 0], "an index out of range is an error, not a write"
    else:
        yield False, "an index out of range is an error"


def count_on_own_stream(calls: int) -> bool:
    """The index is right only after a long wait, which only work on the same stream sees."""
    with torch.cuda.stream(torch.cuda.Stream()):
        out, index = draw(1, 2), draw(1, 1000)
        torch.cuda._sleep(200_000_000)
        index += 1
        for _ in range(calls):
            gpuatomic.histogram(index, out=out)
        is_queued = not torch.cuda.current_stream().query()
        return bool(out.tolist() == [0, 1000 * calls]) and (is_queued or calls > 1)


def check_streams_and_threads() -> Findings:
    # The first call loads kernels, which waits for the GPU.
    count_on_own_stream(1)
    yield count_on_own_stream(1), "the call only queues work, on the caller's stream"

    def work(calls: int) -> bool:
        device = gpuatomic.Device("cuda")
        program = device.load(gpuatomic.compile(SUM, device, kernel="sum", reassociate=True))
        total, ones = draw(1, 1, dtype="float64"), draw(1, 1000, dtype="float64") + 1
        for _ in range(calls):
            program.launch(total, ones, grid=4, block=256)
        return bool(total.item() == 1000 * calls) and count_on_own_stream(calls)

    with ThreadPoolExecutor(2) as pool:
        yield all(pool.map(work, [300, 400])), "two threads load and launch at once"


def check_views_and_graphs() -> Findings:
    out, index = draw(1, 2, dtype="float32"), draw(1, 1000)
    ones = torch.ones(1000, device="cuda")
    try:
        gpuatomic.scatter_reduce(out, index, torch.complex(ones, ones).conj().imag)
    except TypeError:
        yield out.tolist() == [0, 0], "a lazy negation is refused"
    else:
        yield False, "a lazy negation is refused"

    add = partial(gpuatomic.scatter_reduce, out, index, ones)
    add()
    add(reproducible=True)
    graph, is_refused = torch.cuda.CUDAGraph(), False
    with torch.cuda.graph(graph):
        add()
        try:
            add(reproducible=True)
        except gpuatomic.Error:
            is_refused = True
    graph.replay()
    graph.replay()
    yield is_refused and out.tolist() == [4000, 0], "a graph takes a sum, and no exact one"


def check_imports() -> Findings:
    for first, second in (("torch", "gpuatomic"), ("gpuatomic", "torch"), ("cupy", "gpuatomic")):
        make = "cupy.zeros(2, 'int32')" if first == "cupy" else "torch.zeros(2).int().cuda()"
        code = (
            f"import {first}; {'gpuatomic.devices();' * (first == 'gpuatomic')} import {second};"
            f"assert gpuatomic.histogram({make}, out={make}).tolist() == [2, 0]"
        )
        status = subprocess.run([sys.executable, "-c", code]).returncode
        yield status == 0, f"import {first}, then {second}"


def time_device(call: Callable[[], object]) -> float:
    """Gives the median in milliseconds. A wait ahead of the call keeps the host's time out."""
    times = []
    for _ in range(11):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(1_000_000)
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return float(statistics.median(times))


def time_host(call: Callable[[], object]) -> float:
    """Gives the median in microseconds, over batches too short to fill the launch queue."""
    times = []
    for _ in range(21):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(100):
            call()
        times.append((time.perf_counter() - start) * 1e4)
    return statistics.median(times)


def draw_zipf(cells: int) -> Any:
    ranks = ((cells + 1) ** torch.rand(COUNT, device="cuda")).long().clamp(1, cells) - 1
    return (ranks * 2654435761 % cells if cells > 256 else ranks).int()


def get_workloads() -> Iterator[tuple[str, Callable[[], object], Callable[[], object]]]:
    for spread, make in (("uniform", lambda cells: draw(cells, COUNT)), ("Zipf", draw_zipf)):
        keys = make(256)
        ours = partial(gpuatomic.histogram, keys, out=draw(1, 256))
        yield f"histogram, {spread}", ours, partial(torch.bincount, keys, minlength=256)
        out, values = draw(1, 1 << 20, dtype="float32"), draw(2, COUNT, dtype="float32")
        keys = make(1 << 20)
        ours = partial(gpuatomic.scatter_reduce, out, keys, values)
        yield f"scatter, {spread}", ours, partial(out.index_add_, 0, keys, values)
    for dtype in ("float32", "float16", "bfloat16"):
        out, values = draw(1, 1 << 16, 128, dtype=dtype), draw(2, COUNT // 128, 128, dtype=dtype)
        keys = draw(1 << 16, COUNT // 128)
        ours = partial(gpuatomic.scatter_reduce, out, keys, values)
        yield f"rows of {dtype}", ours, partial(out.index_add_, 0, keys, values)


def check_exact_speed() -> Findings:
    shapes = [((1 << 20,), "float32"), ((1 << 20,), "float64"), ((1 << 16, 128), "float32")]
    for (cells, *row), dtype in shapes:
        count = COUNT // math.prod(row)
        out, keys = draw(1, cells, *row, dtype=dtype), draw(cells, count)
        # Sums of these are exact in f64.
        values = (draw(1 << 24, count, *row) / (1 << 24)).to(out.dtype)
        expected = out.double().index_add_(0, keys, values.double()).to(out.dtype)
        ours = partial(gpuatomic.scatter_reduce, out, keys, values, reproducible=True)
        ours()
        is_exact = torch.equal(out, expected)
        torch.use_deterministic_algorithms(True)
        theirs = time_device(partial(out.index_add_, 0, keys, values))
        torch.use_deterministic_algorithms(False)
        figures = f"{time_device(ours):.3f} ms, deterministic PyTorch {theirs:.3f} ms"
        yield is_exact, f"exact sums into {tuple(out.shape)} of {dtype}: {figures}"


def check_speed() -> Findings:
    for name, ours, theirs in get_workloads():
        host = time_host(ours)
        figures = f"{time_device(ours):.3f} ms, PyTorch {time_device(theirs):.3f} ms"
        yield host < HOST_LIMIT_US, f"{name}: {figures}; host time {host:.1f} us"

    device = gpuatomic.Device("cuda")
    program = device.load(gpuatomic.compile(SUM, device, kernel="sum", reassociate=True))
    total, values = draw(1, 1, dtype="float64"), draw(2, COUNT, dtype="float64")
    launch = partial(program.launch, total, values, grid=COUNT // 256, block=256)
    host = time_host(launch)
    yield (
        host < HOST_LIMIT_US,
        f"sum by launch: {time_device(launch):.3f} ms; host time {host:.1f} us",
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prepare", metavar="TARGET", help="such as sm_90")
    if target := parser.parse_args().prepare:
        prepare(target)
        return 0

    print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)
    torch.manual_seed(0)
    failures = 0
    checks = (check_results, check_stray_index, check_streams_and_threads, check_speed)
    for check in (*checks, check_exact_speed, check_views_and_graphs, check_imports):
        try:
            for holds, finding in check():
                print("ok  " if holds else "FAIL", finding, flush=True)
                failures += not holds
        except (gpuatomic.Error, IndexError) as error:
            print(f"FAIL {check.__name__}: {error}")
            failures += 1
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

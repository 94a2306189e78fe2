"""Runs workloads on one device, checks every result, and gives the times as JSON-ready rows."""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from contestants import Timing, bundle_path, is_cuda, time_bundle, time_own_launch, time_peer
from launch import Problem, write_arguments
from workloads import MLIR, UNOPTIMISED, Workload, get_mlir_twin

Row = dict[str, Any]
OURS = "ours"
VULKAN = "ours on Vulkan"
VULKAN_GROUPS = ("contended", "examples", "reproducible")


def make_inputs(workloads: list[Workload]) -> Iterator[Problem]:
    """Makes several inputs at once, and none during a measurement, which it could hold up."""
    # Making one takes up to 3 GiB.
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    batch = max(1, min(os.cpu_count() or 1, memory >> 33))
    with ThreadPoolExecutor(batch) as pool:
        for first in range(0, len(workloads), batch):
            yield from list(pool.map(lambda w: w.make(), workloads[first : first + batch]))


def find_large_error(problem: Problem, timing: Timing) -> str | None:
    """Checks a peer that rounds after every add, against the exact sum."""
    exact = problem.expected[0].astype(np.float64)
    error = np.linalg.norm(timing.outputs[0] - exact) / np.linalg.norm(exact)
    return None if error < 1e-2 else f"the relative error is {error:.2g}"


def measure_workload(
    workload: Workload, problem: Problem, folder: Path, device: str, with_vulkan: bool
) -> dict[str, Row]:
    """Gives each contestant's time, or the reason why it has none."""
    compiled = {OURS: (device, "-O2"), UNOPTIMISED: (device, "-O0"), VULKAN: ("vulkan", "-O2")}
    names = [OURS, *(rival.name for rival in workload.rivals)]
    if with_vulkan and workload.group in VULKAN_GROUPS:
        names.append(VULKAN)

    results: dict[str, Row] = {}
    with tempfile.TemporaryDirectory(prefix="gpuatomic-") as inputs:
        saved = replace(problem, arguments=write_arguments(problem.arguments, Path(inputs)))
        for name in names:
            try:
                if name in compiled:
                    where, level = compiled[name]
                    bundle = bundle_path(folder, where, workload, level)
                    if is_cuda(workload):
                        timing = time_own_launch(bundle, workload, problem, workload.repeats)
                    else:
                        timing = time_bundle(bundle, where, saved, workload.repeats)
                elif name == MLIR:
                    bundle = bundle_path(folder, device, get_mlir_twin(workload), "-O2")
                    sized = replace(saved, arguments=saved.arguments[:-1])
                    timing = time_bundle(bundle, device, sized, workload.repeats)
                else:
                    timing = time_peer(name, workload, problem, folder)
                if name not in compiled and workload.group == "reproducible":
                    wrong = find_large_error(problem, timing)
                else:
                    wrong = problem.find_mismatch(timing.outputs)
            except Exception as error:  # Whatever one contestant does, the others still run.
                results[name] = {"error": f"{type(error).__name__}: {error}"}
                continue
            results[name] = {"ms": timing.milliseconds, "variant": timing.variant}
            if wrong:
                results[name] = {"error": f"wrong result from {timing.variant or name}: {wrong}"}
    return results


def measure(
    workloads: list[Workload], folder: Path, device: str, with_vulkan: bool
) -> Iterator[Row]:
    for workload, problem in zip(workloads, make_inputs(workloads), strict=True):
        yield {
            "group": workload.group,
            "name": workload.name,
            "rivals": [asdict(rival) for rival in workload.rivals],
            "results": measure_workload(workload, problem, folder, device, with_vulkan),
        }

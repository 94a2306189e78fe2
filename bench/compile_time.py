"""Measures the compiler itself: one small kernel, and growth with the number of atomics."""

import os
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from launch import ROOT, ToolError, find_tool
from measure import Row

OUR_PASSES = "--gpuatomic-lower-to-spirv=target=level-zero optimize=true"
UPSTREAM_PIPELINE = "cubin-chip=sm_90 cubin-features=+ptx80 cubin-format=isa"


class Cost(NamedTuple):
    milliseconds: float
    mebibytes: float


def measure_process(*command: str | Path, repeats: int) -> Cost:
    """Gives the median wall-clock time and the peak memory of a whole process."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        times.append(1000 * (time.perf_counter() - start))
        if status != 0:
            raise ToolError(str(command[0]), os.waitstatus_to_exitcode(status), "see above")
    return Cost(statistics.median(times), usage.ru_maxrss / 1024)


def compile_cost(source: Path, target: str, *flags: str) -> Cost:
    tool = find_tool("atomic-compile")
    return measure_process(tool, source, "--target", target, *flags, "-o", "-", repeats=11)


def write_many_atomics(count: int) -> str:
    """Writes one kernel that mixes native adds, loops and masked words."""
    kinds = [("addi", "i32"), ("addf", "f32"), ("muli", "i32"), ("addi", "i8")]
    buffers = ", ".join(f"%m{k}: memref<?x{t}>, %v{k}: {t}" for k, (_, t) in enumerate(kinds))
    lines = [f"gpu.module @kernels {{ gpu.func @many({buffers}) kernel {{", "%i = gpu.global_id x"]
    for n in range(count):
        k = n % len(kinds)
        kind, t = kinds[k]
        lines += [
            f"%c{n} = arith.constant {n} : index",
            f"%at{n} = arith.xori %i, %c{n} : index",
            f"%old{n} = gpuatomic.modify {kind} %v{k}, %m{k}[%at{n}] : {t}, memref<?x{t}>",
        ]
    return "\n".join([*lines, "gpu.return } }"])


def figure(name: str, value: float, unit: str, limit: float | None = None) -> Row:
    return {"name": name, "value": value, "unit": unit, "limit": limit}


def measure_small(folder: Path) -> list[Row]:
    example = ROOT / "examples" / "sum.mlir"
    rows = [
        figure(f"`sum.mlir` for `{target}`", compile_cost(example, target).milliseconds, "ms", 150)
        for target in ("sm_90", "intel-xe-hpc")
    ]
    # Both compilers get the same file, which spells the atomics with upstream's op.
    portable = folder / "sum.mlir"
    modify = r"gpuatomic\.modify (.*) : (\w+), (memref.*)"
    portable.write_text(
        re.sub(modify, r"memref.atomic_rmw \1 : (\2, \3) -> \2", example.read_text())
    )
    ours = compile_cost(portable, "sm_90", "-O0", "--emit", "ptx").milliseconds
    mlir_opt = shutil.which("mlir-opt-22") or "mlir-opt"
    pipeline = f"--gpu-lower-to-nvvm-pipeline={UPSTREAM_PIPELINE}"
    upstream = measure_process(mlir_opt, pipeline, portable, repeats=11).milliseconds
    return [
        *rows,
        figure("`sum.mlir` to PTX at `-O0`", ours, "ms"),
        figure("the same by upstream's pipeline", upstream, "ms"),
        figure("our time over upstream's", ours / upstream, "x", 1.5),
    ]


def measure_growth(folder: Path) -> list[Row]:
    costs = {}
    for count in (1, 1000, 10_000):
        source = folder / f"many-{count}.mlir"
        source.write_text(write_many_atomics(count))
        costs[count] = measure_process(find_tool("atomic-opt"), OUR_PASSES, source, repeats=3)
    rows = []
    for what, unit, (base, few, many) in zip(
        ("time", "memory"), ("ms", "MiB"), zip(*costs.values(), strict=True), strict=True
    ):
        # Starting the process costs the same for both, and would flatter the ratio.
        rows += [
            figure(f"{what} for 1,000 atomics, beyond that for one", few - base, unit),
            figure(f"{what} for 10,000 atomics, likewise", many - base, unit),
            figure(f"growth in {what}", (many - base) / (few - base), "x", 12),
        ]
    return rows


def measure_compiler() -> list[Row]:
    with tempfile.TemporaryDirectory(prefix="gpuatomic-") as folder:
        return [*measure_small(Path(folder)), *measure_growth(Path(folder))]

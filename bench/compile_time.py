"""Measures the compiler itself: one small kernel, and growth with the size of a kernel."""

import re
import shutil
import statistics
import sys
import tempfile
from itertools import product
from pathlib import Path
from typing import NamedTuple

import growth
from launch import ROOT, call, find_tool
from measure import Row

OUR_PASSES = "--gpuatomic-lower-to-spirv=target=level-zero optimize=true"
UPSTREAM_PIPELINE = "cubin-chip=sm_90 cubin-features=+ptx80 cubin-format=isa"


class Cost(NamedTuple):
    milliseconds: float
    cpu_milliseconds: float
    mebibytes: float


def measure_process(*command: str | Path, repeats: int) -> Cost:
    """Gives the median costs of a whole process."""
    timer = ROOT / "bench" / "time_process.py"
    runs = [
        call(Path(sys.executable), "-S", timer, *command).stdout.split() for _ in range(repeats)
    ]
    return Cost(*(statistics.median(map(float, column)) for column in zip(*runs, strict=True)))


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
    def cost_of(count: int) -> Cost:
        source = folder / f"many-{count}.mlir"
        source.write_text(write_many_atomics(count))
        return measure_process(find_tool("atomic-opt"), OUR_PASSES, source, repeats=3)

    one, few, many = map(cost_of, (1, 1000, 10_000))
    # Starting the process costs the same for both, and would flatter the ratio.
    short, long = (cost.cpu_milliseconds - one.cpu_milliseconds for cost in (few, many))
    return [
        figure("CPU time for 1,000 atomics, less that for one", short, "ms"),
        figure("CPU time for 10,000 atomics, likewise", long, "ms"),
        figure("growth in time", long / short, "x", 12),
        figure("peak memory for one atomic", one.mebibytes, "MiB"),
        figure("peak memory for 1,000", few.mebibytes, "MiB"),
        figure("peak memory for 10,000", many.mebibytes, "MiB"),
        figure("growth in peak memory", many.mebibytes / few.mebibytes, "x", 12),
    ]


def measure_shape(folder: Path, shape: str, target: str) -> list[Row]:
    def cost_of(size: int) -> Cost:
        source = folder / "grown.mlir"
        source.write_text(growth.write_kernel(shape, size))
        tool = find_tool("atomic-compile")
        return measure_process(tool, source, "--target", target, "-o", "-", repeats=3)

    small, large = cost_of(100), cost_of(1000)
    name = f"1,000 {shape} for `{target}`"
    return [
        figure(f"{name}: CPU time", large.cpu_milliseconds, "ms", 10_000),
        figure(
            f"{name}: over that for 100", large.cpu_milliseconds / small.cpu_milliseconds, "x", 15
        ),
        figure(f"{name}: peak memory", large.mebibytes, "MiB", 500e6 / 2**20),
    ]


def measure_compiler() -> list[Row]:
    with tempfile.TemporaryDirectory(prefix="gpuatomic-") as folder:
        rows = [*measure_small(Path(folder)), *measure_growth(Path(folder))]
        for shape, target in product(growth.SHAPES, ("sm_90", "intel-xe-hpc")):
            rows += measure_shape(Path(folder), shape, target)
        return rows

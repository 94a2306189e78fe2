"""The benchmark's workloads: a naive kernel, its inputs, and whom it is compared with."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import problems
import programs
from launch import ROOT, Argument, Array, Problem
from numpy.typing import DTypeLike
from problems import one_thread_each, small_integers, sum_by_key, uniform_keys

KERNELS = ROOT / "bench" / "kernels"
EXAMPLES = ROOT / "examples"
DTYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
RELAXED = ("--reassociate", "--assume-relaxed")
SWEEP_EXPONENTS = (0, 2, 4, 6, 8, 10, 12, 13, 14, 15, 16, 17, 18, 20, 22, 24)

UNOPTIMISED = "-O0"
PLAIN = "atomicAdd"
PLAIN_LOOP = "atomicCAS"
CUB = "CUB"
INDEX_ADD = "index_add_"
DETERMINISTIC = "deterministic index_add_"
NVCC = "nvcc"
MLIR = "the same in MLIR"


@dataclass(frozen=True)
class Rival:
    """Who else runs a workload. The goal is the least that their time over ours should be."""

    name: str
    goal: float | None = None
    slack_ms: float = 0
    """Being slower by no more than this meets the goal too."""


@dataclass(frozen=True)
class Workload:
    group: str
    name: str
    source: Path
    kernel: str
    make: Callable[[], Problem]
    rivals: tuple[Rival, ...]
    flags: tuple[str, ...] = RELAXED
    repeats: int = 21

    @property
    def id(self) -> str:
        return f"{self.group}/{self.name}"


def draw_keys(count: int, cells: int, spread: str) -> Array:
    """Zipf keys are log-uniform. Past 256 cells, a hash scatters the hot ones over the output."""
    if spread == "uniform":
        return uniform_keys(count, cells)
    exponents = np.random.default_rng(2).random(count, np.float32) * np.float32(np.log(cells + 1))
    ranks: Array = np.minimum(np.exp(exponents).astype(np.uint32) - 1, cells - 1)
    if cells > 256:
        ranks = ranks * np.uint32(2654435761) % cells
    return ranks.view(np.int32)


def histogram(count: int, spread: str) -> Problem:
    keys = draw_keys(count, 256, spread)
    bins = np.bincount(keys, minlength=256).astype(np.int32)
    return one_thread_each(count, [np.zeros_like(bins), keys], bins)


def scatter(count: int, cells: int, spread: str) -> Problem:
    keys, values = draw_keys(count, cells, spread), small_integers(count, np.float32)
    sums = sum_by_key(keys, values, cells).astype(np.float32)
    return one_thread_each(count, [np.zeros_like(sums), keys, values], sums)


def elementwise(count: int) -> Problem:
    values = small_integers(count, np.float32)
    return one_thread_each(count, [np.zeros_like(values), values], values)


def narrow(values: Array, element: str) -> Array:
    """Converts values that the element type holds exactly, or rounds them to f32."""
    if element == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return values.astype(DTYPES[element])


def rows(count: int, element: str, draw: Callable[..., Array] = small_integers) -> Problem:
    """Adds rows of 128 into an eighth as many rows."""
    values = draw(count, np.float32).reshape(-1, 128)
    targets = len(values) // 8
    keys = uniform_keys(len(values), targets)
    cells = keys[:, None] * np.int64(128) + np.arange(128)
    sums = narrow(sum_by_key(cells, values, targets * 128).reshape(-1, 128), element)
    return one_thread_each(count, [np.zeros_like(sums), keys, narrow(values, element)], sums)


def fractions(count: int, dtype: DTypeLike) -> Array:
    """Draws multiples of 2^-24 (f32) or 2^-53 (f64) in [0, 1), whose sums need rounding."""
    return np.random.default_rng(1).random(count, np.dtype(dtype))  # type: ignore[arg-type]


def exact_scatter(count: int, cells: int, spread: str, element: str) -> Problem:
    keys, values = draw_keys(count, cells, spread), fractions(count, DTYPES[element])
    if element == "f32":
        sums = sum_by_key(keys, values, cells).astype(np.float32)
    else:
        # Up to 2^26 of either half add up exactly in f64, so only the last add rounds.
        high = np.floor(values * 2**26) / 2**26
        sums = sum_by_key(keys, high, cells) + sum_by_key(keys, values - high, cells)
    return one_thread_each(count, [np.zeros_like(sums), keys, values], sums)


def exact_total(count: int) -> Problem:
    values = fractions(count, np.float32)
    total = np.array([values.sum(dtype=np.float64)], np.float32)
    return one_thread_each(count, [np.zeros_like(total), values], total)


def ten_by_ten(count: int, element: str) -> Problem:
    """Added one by one, a bf16 sum of ones stops at 256."""
    sums = np.full((10, 10), count // 100 if element == "f32" else 256)
    bins = narrow(sums, element)
    return Problem([np.zeros_like(bins), f"i64={count}"], [count // 100], [100], {0: bins})


def far(count: int) -> Problem:
    arguments: list[Argument] = ["1xi64=0", "1xi64=0", f"{count}xi8=0"]
    return one_thread_each(count, arguments, np.array([count]), np.array([count - 1]))


def naive(
    group: str, name: str, kernel: str, make: Callable[[], Problem], *rivals: Rival
) -> Workload:
    """Names a kernel of bench/kernels, where `rows_f16` is in rows.mlir."""
    return Workload(group, name, KERNELS / f"{kernel.split('_')[0]}.mlir", kernel, make, rivals)


def contended(count: int, side: int) -> Iterator[Workload]:
    row = partial(naive, "contended")
    plain = Rival(PLAIN)
    for element in ("f64", "f32"):
        make = partial(problems.total, count, DTYPES[element])
        rivals = [Rival(CUB, 1 / 1.15), Rival(PLAIN, 25 if element == "f64" else None)]
        yield row(f"sum {element}", f"sum_{element}", make, *rivals)
    for spread in ("uniform", "Zipf"):
        make = partial(histogram, count, spread)
        yield row(f"histogram, {spread}", "histogram", make, Rival(CUB, 1.3), plain)
    make = partial(scatter, 2**20, 256, "uniform")
    loop = row("f32 add as a loop", "scatter_f32", make, Rival(PLAIN_LOOP, 500))
    yield replace(loop, flags=(*RELAXED, "--atomics", "none"))
    make = partial(scatter, count, 2**20, "Zipf")
    yield row("scatter, Zipf", "scatter_f32", make, Rival(INDEX_ADD, 12), plain)
    make = partial(scatter, count, 2**20, "uniform")
    yield row("scatter, uniform", "scatter_f32", make, Rival(PLAIN, 1 / 1.03), Rival(INDEX_ADD))
    for element, goal in (("f16", 6), ("bf16", 6), ("f32", 2.5)):
        make = partial(rows, count, element)
        yield row(f"rows {element}", f"rows_{element}", make, Rival(INDEX_ADD, goal), plain)
    make = partial(problems.half_accumulate, side, (32, 8))
    source = EXAMPLES / "half-accumulate.mlir"
    yield Workload(
        "contended", "half-accumulate", source, "half_accumulate", make, (Rival(PLAIN, 4),)
    )


def uncontended(count: int) -> Iterator[Workload]:
    row = partial(naive, "uncontended")
    unoptimised = Rival(UNOPTIMISED, 1 / 1.03, slack_ms=0.002)
    yield row("a cell for each thread", "elementwise", partial(elementwise, count), unoptimised)
    for name, kernel, make in (
        ("sum", "sum_f32", partial(problems.total, 1000, np.float32)),
        ("histogram", "histogram", partial(histogram, 1000, "uniform")),
        ("scatter", "scatter_f32", partial(scatter, 1000, 2**20, "uniform")),
    ):
        yield replace(row(f"{name} of 1,000", kernel, make, unoptimised), repeats=201)


def whole_kernels(count: int) -> Iterator[Workload]:
    for name, kernel, make in (
        ("cloud-in-cell", "deposit", partial(problems.cloud_in_cell, count)),
        ("finite-element", "assemble", partial(problems.finite_element, int(count**0.5) // 2)),
        ("k-means", "update", partial(problems.k_means, count // 4)),
        ("compaction", "compact", partial(problems.compaction, count)),
    ):
        source = EXAMPLES / f"{name}.mlir"
        yield Workload("examples", name, source, kernel, make, (Rival(UNOPTIMISED, 1),))


def sweep(count: int) -> Iterator[Workload]:
    for spread in ("uniform", "Zipf"):
        for exponent in SWEEP_EXPONENTS:
            make = partial(scatter, count, 2**exponent, spread)
            rival = Rival(UNOPTIMISED, 1 / 1.05)
            row = naive("sweep", f"{spread} 2^{exponent}", "scatter_f32", make, rival)
            yield replace(row, repeats=7)


def reproducible(count: int) -> Iterator[Workload]:
    def row(name: str, kernel: str, make: Callable[[], Problem], rival: Rival) -> Workload:
        workload = naive("reproducible", name, kernel, make, rival)
        return replace(workload, flags=("--reproducible",), repeats=7)

    for element, spread, goal in (
        ("f32", "uniform", 8),
        ("f32", "Zipf", 100),
        ("f64", "uniform", None),
        ("f64", "Zipf", None),
    ):
        make = partial(exact_scatter, count, 2**20, spread, element)
        name = f"scatter {element}, {spread}"
        yield row(name, f"scatter_{element}", make, Rival(DETERMINISTIC, goal))
    yield row("sum f32", "sum_f32", partial(exact_total, count), Rival(CUB, 1 / 2))
    yield row("rows f32", "rows_f32", partial(rows, count, "f32", fractions), Rival(DETERMINISTIC))


def one_by_one(count: int) -> Iterator[Workload]:
    for element in ("f32", "bf16"):
        make = partial(ten_by_ten, count, element)
        workload = naive("one by one", element, f"bins_{element}", make)
        yield replace(workload, flags=(), repeats=7)


def own_launch(count: int) -> Iterator[Workload]:
    """CUDA source, through clang to PTX, which a plain host launches."""
    for name, kernel, make, goal in (
        ("group by", "groupby", partial(programs.groupby, count), 200),
        ("PageRank", "pagerank", partial(programs.pagerank, count, 2**20), 7),
        ("dot product", "dot", partial(programs.dot, count), 250),
        ("Monte Carlo tallies", "transport", partial(programs.transport, count // 16), 20),
        ("joint histogram", "joint", partial(programs.joint, int(count**0.5)), 2),
        ("256 column sums", "columns", partial(programs.columns, count, 256), 2),
        ("1,024 column sums", "wide_columns", partial(programs.columns, 4 * count, 1024), 2),
        ("staged histogram", "staged", partial(programs.counts, count, 256, 1056), 0.97),
        ("uniform degrees", "degrees", partial(programs.counts, count, 2**20), 0.97),
        ("degrees past the cache", "degrees", partial(programs.counts, 4 * count, 2**25), 1.3),
        ("splatting", "splat", partial(programs.splat, 8160, 128, 2**18), 8),
        ("particles to grid", "p2g", partial(programs.p2g, count // 8), 8),
        ("sparse matrix", "spmv", partial(programs.spmv, count, 2**18), 3),
        ("frontier", "frontier", partial(programs.frontier, count, 2**23), 3),
        ("pair forces", "forces", partial(programs.forces, count // 32, 32), 1.8),
    ):
        flags = (*RELAXED, "--assume-disjoint")
        source = KERNELS / "programs.cu"
        yield Workload("own launch", name, source, kernel, make, (Rival(NVCC, goal),), flags, 11)


def opencl(count: int) -> Iterator[Workload]:
    for name, kernel, make in (
        ("histogram", "histogram", partial(programs.counts, count, 256, size="i64")),
        ("loop of adds to one cell", "repeat", partial(programs.repeat, count)),
    ):
        yield Workload("OpenCL", name, KERNELS / "opencl.cl", kernel, make, (Rival(MLIR, 0.5),))


def get_mlir_twin(workload: Workload) -> Workload:
    """Its kernel takes the same arguments, but for the last, which is a memref's size."""
    return replace(workload, source=KERNELS / f"{workload.kernel}.mlir")


def for_gpu() -> list[Workload]:
    beyond = naive("scale", "2^32 + 1,000 elements", "far", partial(far, 2**32 + 1000))
    return [
        *contended(2**26, 512),
        *own_launch(2**24),
        *uncontended(2**26),
        *whole_kernels(2**24),
        *reproducible(2**26),
        *sweep(2**24),
        *one_by_one(10**7),
        replace(beyond, repeats=0),
    ]


def for_cpu() -> list[Workload]:
    """The same kernels on less input, each against -O0. Times on a CPU vary by about 10%."""

    def against_unoptimised(workload: Workload) -> Workload:
        goal = 2 if workload.id == "contended/sum f64" else 1 / 1.1
        rival = Rival(UNOPTIMISED, goal, slack_ms=0.02)
        return replace(workload, rivals=(rival,), repeats=max(workload.repeats // 3, 5))

    groups = [contended(2**22, 128), uncontended(2**22), whole_kernels(2**20), sweep(2**20)]
    compared = [against_unoptimised(workload) for group in groups for workload in group]
    return [*compared, *opencl(2**22), *one_by_one(10**7)]


def without_cuda_peers(workload: Workload) -> Workload:
    """Compares with -O0 alone, for a GPU of another vendor."""
    rivals = [rival for rival in workload.rivals if rival.name == UNOPTIMISED]
    if workload.rivals and not rivals:
        rivals = [Rival(UNOPTIMISED, 1 / 1.05)]
    return replace(workload, rivals=tuple(rivals))

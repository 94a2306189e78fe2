"""The optimiser keeps results right in the cases that each of its rewrites could get wrong."""

import numpy as np
import pytest
import workloads
from devices import list_variants, on, on_each_api
from kernels import View, numbers, write_kernel, zeros
from launch import Problem
from problems import small_integers, total

RELAXED = workloads.RELAXED
GROUPS, THREADS = 1201, 125
COUNT = GROUPS * THREADS


@on("intel", "lavapipe")
def test_subgroups_that_are_partial_or_diverged(device):
    block = 45
    # The barrier keeps the launch as it is, which leaves the subgroup to combine.
    body = """
        %v = memref.load %values[%i]
        %size = math.absi %v : i32
        %rounds = arith.index_cast %size : i32 to index
        %is_positive = arith.cmpi sgt, %v, `0 : i32` : i32
        scf.if %is_positive {
          %0 = gpuatomic.modify addi %v, %sums[`0`]
          %ticket = gpuatomic.modify addi %v, %cursor[`0`]
          memref.store %ticket, %tickets[%i]
        } else {
          %float = arith.sitofp %v : i32 to f32
          %1 = gpuatomic.modify addf %float, %floats[%group] fastmath<reassoc>
          %2 = gpuatomic.modify mins %v, %least[%group]
        }
        gpu.barrier
        scf.for %round = `1` to %rounds step `1` {
          %3 = gpuatomic.modify addi `1 : i32`, %sums[%round]
        }"""
    values = small_integers(7 * block, np.int32)
    arguments = {"sums": zeros("i32", 4), "cursor": zeros("i32"), "tickets": values * 0}
    arguments |= {"floats": zeros("f32", 7), "least": zeros("i32", 7), "values": values}
    out = device.run(body, arguments, 7, block)

    positive, negative = values[values > 0], np.minimum(values, 0).reshape(7, block)
    assert numbers(out["sums"]) == [positive.sum(), *((abs(values) > k).sum() for k in (1, 2, 3))]
    assert numbers(out["floats"]) == numbers(negative.sum(axis=1))
    assert numbers(out["least"]) == numbers(negative.min(axis=1))
    # In some order, each ticket is the sum of the values before it.
    tickets = out["tickets"][values > 0]
    order = tickets.argsort()
    assert [*tickets[order], out["cursor"][0]] == [0, *positive[order].cumsum()]


def odd_rows(element, width):
    values = small_integers((1500, width), np.float32)
    keys = workloads.draw_keys(1500, 401, "uniform")
    sums = np.zeros((401, width), np.float32)
    np.add.at(sums, keys, values)
    arguments = [zeros(element, sums.shape), keys, workloads.narrow(values, element)]
    return workloads.one_thread_each(values.size, arguments, workloads.narrow(sums, element))


@on_each_api
@pytest.mark.parametrize(
    ("kernel", "flags", "makers"),
    [
        ("sum_f32", (), [lambda: total(2**18 + 3, np.float32)]),
        ("histogram", (), [lambda: workloads.histogram(2**18 + 3, "Zipf")]),
        (
            "scatter_f32",
            (),
            [lambda n=n: workloads.scatter(2**18 + 3, n, "Zipf") for n in (999, 2**20)],
        ),
        ("scatter_f32", ("--atomics", "none"), [lambda: workloads.scatter(2**18, 256, "uniform")]),
        ("rows_f16", (), [lambda w=w: odd_rows("f16", w) for w in (128, 131)]),
        ("rows_bf16", (), [lambda: odd_rows("bf16", 136)]),
        ("rows_f32", (), [lambda w=w: odd_rows("f32", w) for w in (128, 126)]),
    ],
    ids=["sum", "histogram", "scatter", "loop", "rows-f16", "rows-bf16", "rows-f32"],
)
def test_benchmark_kernel_on_awkward_sizes(device, kernel, flags, makers):
    source = workloads.KERNELS / f"{kernel.split('_')[0]}.mlir"
    bundle = device.compile(source, "--kernel", kernel, *RELAXED, *flags)
    for make in makers:
        device.launch(bundle, make())


@on_each_api
def test_a_large_sum_runs_an_optimised_variant(device):
    """Without this, the other tests here could pass by never leaving the plain kernel."""
    bundle = device.compile(workloads.KERNELS / "sum.mlir", "--kernel", "sum_f32", *RELAXED)
    assert device.launch(bundle, total(COUNT, np.float32)).variant != "sum_f32"


@on_each_api
def test_grid_that_covers_part_of_the_input(device):
    bundle = device.compile(workloads.KERNELS / "sum.mlir", "--kernel", "sum_f32", *RELAXED)
    values = abs(small_integers(2 * COUNT, np.float32))
    expected = {0: values[:COUNT].sum(keepdims=True)}
    device.launch(bundle, Problem([zeros("f32"), values], [GROUPS], [THREADS], expected))


@on_each_api
@pytest.mark.parametrize("offset", [0, 1])
def test_contiguous_adds_at_any_alignment(device, offset):
    body = """
        %row = arith.remui %i, `500` : index
        %v = memref.load %values[%i]
        %width = memref.dim %rows, `1` : memref<?x?xf16>
        scf.for %k = `0` to %width step `1` {
          %old = gpuatomic.modify addf %v, %rows[%row, %k]
        }"""
    values = small_integers(COUNT, np.float16)
    arguments = {"memory": zeros("f16", 500 * 19 + 3), "rows": View("memory", offset, (500, 19))}
    out = device.run(body, {**arguments, "values": values}, GROUPS, THREADS, RELAXED)
    sums = np.bincount(np.arange(COUNT) % 500, values).repeat(19)
    assert numbers(out["memory"]) == numbers(np.pad(sums, (offset, 3 - offset)))


@on_each_api
def test_untouched_cells_keep_their_bits(device):
    body = """
        %half = arith.remui %i, `50` : index
        %cell = arith.muli %half, `2` : index
        %0 = gpuatomic.modify addf `1.0 : f32`, %sums[%cell]
        %1 = gpuatomic.modify maxnumf `1.0 : f32`, %peaks[%cell]"""
    # Adding zero would change each of these: -0, a signalling NaN, a subnormal that is flushed.
    start = np.zeros(100, np.uint32)
    start[1::2] = np.resize([0x80000000, 0x7F800001, 1], 50)
    arguments = dict.fromkeys(("sums", "peaks"), start.view(np.float32))
    out = device.run(body, arguments, GROUPS, THREADS, RELAXED)
    for name in arguments:
        assert out[name][1::2].tobytes() == start[1::2].tobytes()
    assert numbers(out["sums"][::2]) == numbers(np.bincount(np.arange(COUNT) % 50))


@on_each_api
def test_reading_an_accumulator_through_another_argument(device):
    """Only the launch can tell whether the adds may be put off past the load."""
    body = """
        %place = memref.load %places[%i]
        %cell = arith.index_cast %place : i32 to index
        %has_cell = arith.cmpi ult, %cell, `500` : index
        scf.if %has_cell {
          %0 = gpuatomic.modify addi `1 : i32`, %counts[%cell]
          %count = memref.load %alias[%cell]
          memref.store %count, %seen[%cell]
        }"""
    # No two threads share a cell, so the plain load races with nothing.
    places = np.random.default_rng(0).permutation(COUNT).astype(np.int32)
    counts = small_integers(500, np.int32)
    apart = {"counts": counts, "alias": counts, "seen": counts * 0, "places": places}
    overlapping = apart | {"alias": View("counts", 0, counts.shape)}
    bundle = device.compile(write_kernel(body, apart))

    def launch(arguments, seen):
        expected = {"counts": counts + 1, "seen": seen}
        return device.check(bundle, arguments, [GROUPS], [THREADS], expected).variant

    assert launch(apart, counts) in list_variants(bundle)
    assert launch(overlapping, counts + 1) == "test"


@on_each_api
def test_last_workgroup_sees_every_add(device):
    """The ordered counter publishes the relaxed adds, so they cannot be put off past it."""
    body = """
        %0 = gpuatomic.modify addi `1 : i32`, %sum[`0`]
        %arrived = gpuatomic.modify addi `1 : i32`, %arrivals[`0`] order(acq_rel)
        %is_last = arith.cmpi eq, %arrived, %last : i32
        scf.if %is_last {
          %total = gpuatomic.load %sum[`0`]
          memref.store %total, %seen[`0`]
        }"""
    arguments = {name: zeros("i32") for name in ("sum", "arrivals", "seen")}
    out = device.run(body, {**arguments, "last": np.int32(COUNT - 1)}, GROUPS, THREADS)
    assert out["seen"][0] == COUNT


@on_each_api
def test_a_guarded_division_stays_behind_its_guard(device):
    body = """
        %divisor = memref.load %divisors[%i]
        %can = arith.cmpi ne, %divisor, `0 : i32` : i32
        scf.if %can {
          %rest = arith.remui `1001 : i32`, %divisor : i32
          %addend = arith.addi %rest, `1 : i32` : i32
          %old = gpuatomic.modify addi %addend, %total[`0`]
        }"""
    divisors = np.arange(2**16, dtype=np.int32) % 4
    out = device.run(body, {"total": np.zeros(1, np.int32), "divisors": divisors}, 1024, 64)
    assert out["total"][0] == sum(1001 % divisor + 1 for divisor in divisors.tolist() if divisor)

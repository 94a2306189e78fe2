"""The entry point with the kernel's own name privatises updates where it may, and stays right.

Each launch is large enough to fold, and has overlapping arguments that rule every variant out.
"""

import numpy as np
import pytest
from c_kernels import to_llvm, write_c_kernel
from devices import assert_remarks, on, on_llvm, only_on, shadow
from kernels import View, write_kernel, zeros

GRID, BLOCK = [1201], [125]
COUNT = GRID[0] * BLOCK[0]

FOLDS = "a large grid folds itself"
WINDOW = "a window in workgroup memory"
CACHE = "a cache of"
REGISTER = "a register holds it until the kernel ends"
LOOP = "the loop accumulates in a register"
SUBGROUP = "a subgroup combines first"
OTHER_ARGUMENT = "because a later access through another argument may reach the cell"

as_a_gpu = on_llvm("intel-as-iris-xe")


def build_c(device, body, arguments, *flags, level="-O2", **declarations):
    source = write_c_kernel(body, arguments, **declarations)
    return device.compile(to_llvm(device, source, level), *flags)


def launch_own(device, bundle, arguments, expected, grid=GRID, block=BLOCK):
    assert device.check(bundle, arguments, grid, block, expected).variant == "test"


def compile_with_table(device, source, *flags):
    """A Level Zero CPU device gets no table here, unless it is taken for a GPU."""
    is_taken_as_is = device.name in ("lavapipe", "intel-as-iris-xe")
    bundle = (device.compile if is_taken_as_is else device.compile_as_gpu)(source, *flags)
    assert_remarks(bundle, FOLDS, WINDOW, CACHE)
    return bundle


def build_c_with_table(device, body, arguments, *flags, **declarations):
    source = to_llvm(device, write_c_kernel(body, arguments, **declarations))
    return compile_with_table(device, source, *flags)


def draw(limit, count=COUNT, seed=0):
    return np.random.default_rng(seed).integers(0, limit, count, np.int32)


def draw_keys(cells, count=COUNT):
    """A third each: the first cells, hot ones past any window, and more than a cache holds."""
    hot = cells - 1 - 97 * draw(5, count, 1)
    return np.choose(draw(3, count, 2), [draw(40, count, 3), hot, draw(cells, count, 4)])


def tally(start, keys, values=1):
    sums = start.copy()
    np.add.at(sums, keys, values)
    return sums


def histogram(element, cells=50_021, count=COUNT):
    """Gives the arguments, and what `bins[keys[i]] += values[i]` leaves."""
    bins, keys = zeros(element, cells) + 1, draw_keys(cells, count)
    values = (draw(9, count, 5) - 3).astype(bins.dtype)
    arguments = shadow({"bins": bins, "keys": keys, "values": values}, ["bins"])
    return arguments, {"bins": tally(bins, keys, values)}


@as_a_gpu
@pytest.mark.parametrize("element", ["i32", "f32"])
def test_keys_in_the_window_in_the_cache_and_beyond(device, element):
    arguments, expected = histogram(element)
    bundle = build_c_with_table(
        device, "ATOMIC(add, bins + keys[i], values[i]);", arguments, "--reassociate"
    )
    launch_own(device, bundle, arguments, expected)


@on("intel-as-iris-xe", "lavapipe")
def test_keys_in_the_window_in_the_cache_and_beyond_from_mlir(device):
    body = """
        %key = memref.load %keys[%i]
        %cell = arith.index_cast %key : i32 to index
        %v = memref.load %values[%i]
        %0 = gpuatomic.modify addf %v, %bins[%cell] fastmath<reassoc>"""
    arguments, expected = histogram("f32")
    bundle = compile_with_table(device, write_kernel(body, arguments))
    launch_own(device, bundle, arguments, expected)


@only_on("intel-by-4")
def test_cpu_device_gets_no_table(device):
    arguments, expected = histogram("i32")
    bundle = build_c(device, "ATOMIC(add, bins + keys[i], values[i]);", arguments)
    assert_remarks(bundle, "because a table's barriers cost too much", absent=[FOLDS, WINDOW])
    launch_own(device, bundle, arguments, expected)


@as_a_gpu
def test_keys_below_the_base(device):
    arguments, expected = histogram("i32")
    arguments["middle"] = View("bins", 20, (100,))
    bundle = build_c_with_table(
        device, "ATOMIC(add, middle + (keys[i] - 20), values[i]);", arguments
    )
    launch_own(device, bundle, arguments, expected)


def counters():
    """Nearly every add carries out of the low word, or borrows from the high one."""
    bins, total = np.full(50_021, 2**32 - 5), np.array([-7])
    keys = draw_keys(bins.size)
    values = np.array([2**32 - 1, -1, 2**31, -(2**32) + 1, 2**40 + 2**31 + 1])[draw(5)]
    arguments = {"bins": bins, "total": total, "keys": keys, "values": values}
    expected = {"bins": tally(bins, keys, values), "total": total + values.sum()}
    return shadow(arguments, expected), expected


@as_a_gpu
def test_64_bit_counters_carry(device):
    arguments, expected = counters()
    body = "long v = values[i]; ATOMIC(add, bins + keys[i], v); ATOMIC(add, total, v);"
    bundle = build_c_with_table(device, body, arguments)
    assert_remarks(bundle, REGISTER)
    launch_own(device, bundle, arguments, expected)


@on("lavapipe")
def test_64_bit_counters_carry_from_mlir(device):
    body = """
        %key = memref.load %keys[%i]
        %cell = arith.index_cast %key : i32 to index
        %v = memref.load %values[%i]
        %0 = gpuatomic.modify addi %v, %bins[%cell]
        %1 = gpuatomic.modify addi %v, %total[`0`]"""
    arguments, expected = counters()
    bundle = compile_with_table(device, write_kernel(body, arguments))
    assert_remarks(bundle, REGISTER)
    launch_own(device, bundle, arguments, expected)


@as_a_gpu
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_while_loop_into_one_cell(device, level):
    body = """
        int rest = starts[i];
        while (rest) {
          if (rest == 5)
            return;
          ATOMIC(add, total, rest);
          rest /= 3;
        }"""
    starts = draw(200)
    arguments = shadow({"total": zeros("i32"), "starts": starts}, ["total"])
    total, rest = zeros("i32"), starts
    while (rest := rest[(rest != 0) & (rest != 5)]).size:
        total += rest.sum()
        rest = rest // 3
    bundle = build_c(device, body, arguments, level=level)
    assert_remarks(bundle, FOLDS, LOOP, REGISTER, *[SUBGROUP] * (device.name != "pocl"))
    launch_own(device, bundle, arguments, {"total": total})


@on("pocl")
def test_only_one_thread_flushes_the_total_of_a_workgroup(device):
    """After a barrier that some workgroups skip, PoCL may take one thread's branch for all."""
    body = """
        %v = memref.load %values[%i]
        %0 = gpuatomic.modify addi %v, %total[`0`]"""
    values = draw(9)
    arguments = shadow({"total": zeros("i32"), "values": values}, ["total"])
    bundle = device.compile(write_kernel(body, arguments))
    assert_remarks(bundle, FOLDS, REGISTER, "then the workgroup")
    launch_own(device, bundle, arguments, {"total": values.sum(dtype=np.int32, keepdims=True)})


@as_a_gpu
def test_pointers_in_a_struct_by_value(device):
    arguments, expected = histogram("i32")
    body = "ATOMIC(add, fields.bins + fields.keys[i], fields.values[i]);"
    bundle = build_c_with_table(device, body, arguments, packed=3)
    launch_own(device, bundle, arguments, expected)


@as_a_gpu
def test_helper_that_holds_the_atomic_and_reads_the_id(device):
    helpers = """
        __attribute__((noinline)) void count(int *bins, global int *keys, int value) {
          ATOMIC(add, bins + keys[get_global_id(0)], value);
        }"""
    arguments, expected = histogram("i32")
    bundle = build_c_with_table(device, "count(bins, keys, values[i]);", arguments, helpers=helpers)
    launch_own(device, bundle, arguments, expected)


@as_a_gpu
def test_base_pointer_that_is_loaded(device):
    """A launch cannot put an address in a buffer, so each thread stores the one that it loads.

    No overlap rules out a variant for a loaded pointer, but reading the local id does.
    """
    body = """
        global int *global *pointers = (global int *global *)slots;
        pointers[i] = get_local_id(0) % 3 ? bins : others;
        ATOMIC(add, pointers[places[i]] + keys[i], 1);"""
    bins, keys, places = zeros("i32", 50_021), draw_keys(50_021), np.arange(COUNT, dtype=np.int32)
    expected = {
        "bins": tally(bins, keys[places % BLOCK[0] % 3 != 0]),
        "others": tally(bins, keys[places % BLOCK[0] % 3 == 0]),
    }
    arguments = {"bins": bins, "others": bins, "slots": zeros("i64", COUNT)}
    arguments = shadow(arguments | {"places": places, "keys": keys}, expected)
    ir = to_llvm(device, write_c_kernel(body, arguments))
    if device.name == "intel-as-iris-xe":
        assert_remarks(device.compile(ir), "It is not privatised", "with no lock", absent=[FOLDS])
    bundle = device.compile_as_gpu(ir)
    assert_remarks(bundle, FOLDS, CACHE, absent=[WINDOW])
    launch_own(device, bundle, arguments, expected)


# Each has over 2^20 threads, and a prime number of workgroups along the dimension that folds.
LARGE_LAUNCHES = [
    ([131, 67, 1], [16, 8, 1]),
    ([5, 1733, 1], [25, 5, 1]),
    ([7, 5, 307], [7, 5, 3]),
]


def place_threads(grid, block):
    """Gives the arguments, and what a kernel leaves that counts under every id of every thread."""
    z, y, x = np.indices(np.multiply(grid, block)[::-1], np.int32).reshape(3, -1)
    marks = 1 + x // block[0] + 3 * (y // block[1]) + 5 * (z // block[2]) + x % block[0]
    arguments = {"bins": zeros("i32", 5003), "marks": marks * 0, "keys": draw_keys(5003, x.size)}
    expected = {"bins": tally(arguments["bins"], arguments["keys"], marks), "marks": marks}
    return shadow(arguments, expected), expected


@as_a_gpu
def test_large_grids_fold_along_each_dimension(device):
    body = """
        ulong id = (get_global_id(2) * get_global_size(1) + get_global_id(1))
                   * get_num_groups(0) * get_local_size(0) + i;
        int mark = 1 + get_group_id(0) + 3 * get_group_id(1) + 5 * get_group_id(2);
        mark += get_local_id(0);
        marks[id] += mark;
        ATOMIC(add, bins + keys[id], mark);"""
    bundle = build_c_with_table(device, body, place_threads([1] * 3, [1] * 3)[0])
    for shape in LARGE_LAUNCHES:
        launch_own(device, bundle, *place_threads(*shape), *shape)


@on("lavapipe")
def test_large_grids_fold_along_each_dimension_from_mlir(device):
    body = """
        %y = gpu.global_id y
        %z = gpu.global_id z
        %group_y = gpu.block_id y
        %group_z = gpu.block_id z
        %groups_x = gpu.grid_dim x
        %groups_y = gpu.grid_dim y
        %size_x = gpu.block_dim x
        %size_y = gpu.block_dim y
        %id = affine.apply affine_map<(x, y, z)[a, b, c, d] -> ((z * c * d + y) * a * b + x)>
            (%i, %y, %z)[%groups_x, %size_x, %groups_y, %size_y]
        %sum = affine.apply affine_map<(x, y, z, t) -> (1 + x + 3 * y + 5 * z + t)>
            (%group, %group_y, %group_z, %thread)
        %mark = arith.index_cast %sum : index to i32
        %before = memref.load %marks[%id]
        %after = arith.addi %before, %mark : i32
        memref.store %after, %marks[%id]
        %key = memref.load %keys[%id]
        %cell = arith.index_cast %key : i32 to index
        %0 = gpuatomic.modify addi %mark, %bins[%cell]"""
    bundle = compile_with_table(device, write_kernel(body, place_threads([1] * 3, [1] * 3)[0]))
    for shape in LARGE_LAUNCHES:
        launch_own(device, bundle, *place_threads(*shape), *shape)


@as_a_gpu
def test_barriers_and_workgroup_memory_of_its_own(device):
    """No barrier follows the last read, so the next workgroup of a fold could overwrite it."""
    body = """
        local int stage[125];
        uint own = get_local_id(0);
        stage[own] = values[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        int next = stage[(own + 1) % 125];
        barrier(CLK_LOCAL_MEM_FENCE);
        stage[own] = next;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own % 7 == 0)
          return;
        ATOMIC(add, bins + keys[i], stage[124 - own]);"""
    groups = 4201
    arguments, _ = histogram("i32", count=groups * 125)
    values = np.roll(arguments["values"].reshape(groups, 125), -1, axis=1)[:, ::-1]
    values = values * (np.arange(125) % 7 != 0)
    expected = {"bins": tally(arguments["bins"], arguments["keys"], values.ravel())}
    bundle = build_c_with_table(device, body, arguments)
    launch_own(device, bundle, arguments, expected, [groups])


@as_a_gpu
def test_return_before_a_barrier_does_not_fold(device):
    """Whole workgroups return, as OpenCL demands, but the compiler cannot know that."""
    body = """
        if (keys[i] < 0)
          return;
        barrier(CLK_GLOBAL_MEM_FENCE);
        ATOMIC(add, bins + keys[i], values[i]);"""
    arguments, _ = histogram("i32")
    bins, keys, values = (arguments[name] for name in ("bins", "keys", "values"))
    keys.reshape(-1, *BLOCK)[1::3] = -1
    bundle = build_c(device, body, arguments)
    assert_remarks(bundle, "because some threads may skip a barrier", absent=[FOLDS])
    launch_own(device, bundle, arguments, {"bins": tally(bins, keys[keys >= 0], values[keys >= 0])})


def overlapping_cells():
    """`cells` and `alias` are one buffer, in which each thread has a cell to itself."""
    places = np.random.default_rng(0).permutation(COUNT).astype(np.int32)
    arguments = {"cells": draw(9), "alias": View("cells", 0, (COUNT,)), "places": places}
    return arguments | {"rounds": draw(5, seed=1)}


@as_a_gpu
def test_load_then_add_on_overlapping_arguments(device):
    arguments = overlapping_cells()
    body = "int cell = places[i]; ATOMIC(add, cells + cell, alias[cell] + 1);"
    bundle = build_c_with_table(device, body, arguments)
    launch_own(device, bundle, arguments, {"cells": 2 * arguments["cells"] + 1})


@as_a_gpu
def test_add_then_load_on_overlapping_arguments(device):
    arguments = overlapping_cells()
    body = "int cell = places[i]; ATOMIC(add, cells + cell, 5); rounds[cell] = alias[cell];"
    bundle = build_c(device, body, arguments)
    assert_remarks(bundle, OTHER_ARGUMENT, absent=[FOLDS])
    launch_own(
        device, bundle, arguments, dict.fromkeys(("cells", "rounds"), arguments["cells"] + 5)
    )


def check_loop_that_reads_its_sum(device, build):
    """Each round adds what `alias` holds: twice the last round's, if it is `cells`."""
    overlapping = overlapping_cells()
    cells = overlapping["cells"]
    rounds = tally(cells * 0, overlapping["places"], overlapping["rounds"])
    apart = shadow(overlapping | {"alias": cells}, ["cells"])
    cautious, promised = build(overlapping), build(apart, "--assume-disjoint")
    assert_remarks(cautious, OTHER_ARGUMENT, absent=[LOOP, FOLDS])
    assert_remarks(promised, LOOP)
    launch_own(device, cautious, overlapping, {"cells": cells << rounds})
    launch_own(device, promised, apart, {"cells": cells * (1 + rounds)})


@as_a_gpu
def test_loop_that_reads_its_sum_through_another_argument(device):
    body = """
        int cell = places[i];
        for (int left = rounds[i]; left > 0; --left)
          ATOMIC(add, cells + cell, alias[cell]);"""
    check_loop_that_reads_its_sum(device, lambda *rest: build_c(device, body, *rest))


@on("lavapipe")
def test_loop_that_reads_its_sum_through_another_argument_from_mlir(device):
    body = """
        %place = memref.load %places[%i]
        %cell = arith.index_cast %place : i32 to index
        %count = memref.load %rounds[%i]
        scf.for %round = `0 : i32` to %count step `1 : i32` : i32 {
          %v = memref.load %alias[%cell]
          %0 = gpuatomic.modify addi %v, %cells[%cell]
        }"""

    def build(arguments, *flags):
        return device.compile(write_kernel(body, arguments), *flags)

    check_loop_that_reads_its_sum(device, build)

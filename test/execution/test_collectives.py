"""Subgroup and workgroup ops give what MLIR says, whatever the size of the device's subgroups.

A kernel records each thread's subgroup and lane, and the reference groups the threads by those.
"""

import math
import operator
from functools import reduce

import numpy as np
import pytest
from devices import GPUS, Refusal, on, only_on
from kernels import array, numbers, write_kernel, zeros

with_subgroups = only_on("intel-by-4", "intel-as-iris-xe", "lavapipe", *GPUS)

PLACE = """
    %lane = gpu.lane_id upper_bound 128
    %subgroup = gpu.subgroup_id upper_bound 1024 : index
    %size = gpu.subgroup_size upper_bound 128 : index
    %count = gpu.num_subgroups upper_bound 1024 : index
""" + "".join(
    f"""%{name}64 = arith.index_cast %{name} : index to i64
        memref.store %{name}64, %place[`{row}`, %i]
    """
    for row, name in enumerate(["subgroup", "lane", "size", "count"])
)


def extreme(choose, nan_wins):
    def combine(a, b):
        if math.isnan(a) or math.isnan(b):
            return math.nan if nan_wins else b if math.isnan(a) else a
        return choose(a, b, key=lambda x: (x, math.copysign(1, x)))

    return combine


FLOAT_KINDS = {
    "add": operator.add,
    "mul": operator.mul,
    "minimumf": extreme(min, True),
    "maximumf": extreme(max, True),
    "minnumf": extreme(min, False),
    "maxnumf": extreme(max, False),
}
INTEGER_KINDS = {
    "add": operator.add,
    "mul": operator.mul,
    "minsi": min,
    "maxsi": max,
    "minui": lambda a, b: min(a, b, key=lambda x: x % 2**64),
    "maxui": lambda a, b: max(a, b, key=lambda x: x % 2**64),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
}


def kinds_of(element):
    return INTEGER_KINDS if element[0] == "i" else FLOAT_KINDS


def draw(element, count):
    """Gives a row for each kind. Float sums and products are exact in any order."""
    rng = np.random.default_rng(count)
    if element[0] == "i":
        limit = 2 ** (int(element[1:]) - 1)
        return array(element, rng.integers(-limit, limit - 1, (len(INTEGER_KINDS), count)) | 1)
    rows = [
        rng.integers(-1, 2, count),
        rng.choice([-1, 1, 1, 2, 0.5], count, p=[0.32] * 3 + [0.02] * 2),
    ]
    for _ in range(4):
        row = rng.choice([-3, -1, 0.5, 7, math.inf, -math.inf], count, p=[0.24] * 4 + [0.02] * 2)
        row[2::37] = math.nan
        rows.append(row)
    return array(element, rows)


def assert_reduced(element, kind, values, results, groups):
    """`groups` gives a key for each thread, or None for one that takes no part."""
    for key in set(groups) - {None}:
        members = [k for k, own in enumerate(groups) if own == key]
        expected = reduce(kinds_of(element)[kind], [values[k] for k in members])
        for k in members:
            if element[0] == "i":
                assert (results[k] - expected) % 2 ** int(element[1:]) == 0, (kind, k)
            else:
                assert results[k] == pytest.approx(expected, 0, 0, nan_ok=True), (kind, k)


def write_reductions(element, forms):
    """Each form is a line that reduces `%v` to `%r` by `KIND`, maybe under a condition."""
    body = "%third = arith.remui %thread, `3` : index\n"
    body += "%some = arith.cmpi ne, %third, `1` : index\n"
    for row, kind in enumerate(kinds_of(element)):
        body += f"%v{row} = memref.load %x[`{row}`, %i]\n"
        for number, (form, is_partial) in enumerate(forms):
            line = form.replace("KIND", kind).replace("%v", f"%v{row}")
            text = f"%r{row}_{number} = {line} : ({element}) -> {element}\n"
            text += f"memref.store %r{row}_{number}, %out[`{number}`, `{row}`, %i]\n"
            body += f"scf.if %some {{\n{text}}}\n" if is_partial else text
    return body


def make_arguments(element, forms, count):
    values = draw(element, count)
    out = zeros(element, (len(forms), *values.shape))
    return {"x": values, "out": out, "place": zeros("i64", (4, count))}


SUBGROUP_FORMS = [
    ("gpu.subgroup_reduce KIND %v uniform", False),
    ("gpu.subgroup_reduce KIND %v", True),
    ("gpu.subgroup_reduce KIND %v cluster(size = 2, stride = 2)", False),
    ("gpu.subgroup_reduce KIND %v cluster(size = 4)", True),
]


@with_subgroups
@pytest.mark.parametrize("element", ["i8", "i64", "f32"])
def test_subgroup_reduce(device, element):
    grid, block = 2, 71
    arguments = make_arguments(element, SUBGROUP_FORMS, grid * block)
    out = device.run(PLACE + write_reductions(element, SUBGROUP_FORMS), arguments, grid, block)
    subgroups, lanes, sizes, counts = out["place"].tolist()
    assert counts[0] == math.ceil(block / sizes[0]) == len(set(subgroups))
    clusters = [lambda _: 0, lambda _: 0, lambda lane: lane & ~2, lambda lane: lane // 4]
    for (_, is_partial), cluster, results in zip(SUBGROUP_FORMS, clusters, out["out"], strict=True):
        groups = [
            None if is_partial and k % block % 3 == 1 else (k // block, subgroups[k], cluster(lane))
            for k, lane in enumerate(lanes)
        ]
        for kind, values, got in zip(kinds_of(element), arguments["x"], results, strict=True):
            assert_reduced(element, kind, numbers(values), numbers(got), groups)


WORKGROUP_FORMS = [
    ("gpu.all_reduce KIND %v uniform {}", False),
    ("gpu.all_reduce KIND %v {}", True),
]


@with_subgroups
@pytest.mark.parametrize(
    ("element", "form"),
    [("i32", WORKGROUP_FORMS[0]), ("i32", WORKGROUP_FORMS[1]), ("bf16", WORKGROUP_FORMS[1])],
    ids=["i32-uniform", "i32", "bf16"],
)
def test_all_reduce(device, element, form):
    grid, block, (_, is_partial) = 2, 139, form
    arguments = make_arguments(element, [form], grid * block)
    (results,) = device.run(write_reductions(element, [form]), arguments, grid, block)["out"]
    groups = [
        None if is_partial and k % block % 3 == 1 else k // block for k in range(grid * block)
    ]
    for kind, values, got in zip(kinds_of(element), arguments["x"], results, strict=True):
        assert_reduced(element, kind, numbers(values), numbers(got), groups)


@only_on("intel-as-iris-xe")
def test_many_barriers_build_without_a_use_of_freed_memory(device, monkeypatch):
    """glibc spoils what is freed, so that a rare crash of Intel's compiler becomes certain."""
    monkeypatch.setenv("MALLOC_PERTURB_", "165")
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.malloc.tcache_count=0")
    test_all_reduce(device, "i32", WORKGROUP_FORMS[0])


BLOCK_SUM = """
    %y = gpu.thread_id y
    %v = memref.load %x[%y, %i]
    %sum = gpu.all_reduce add %v {} : (f32) -> f32
    %most = gpu.all_reduce %v uniform {
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b : f32
      gpu.yield %larger : f32
    } : (f32) -> f32
    %place = arith.ori %thread, %y : index
    %leads = arith.cmpi eq, %place, `0` : index
    scf.if %leads {
      %0 = gpuatomic.modify addf %sum, %total[`0`] fastmath<reassoc>
      %1 = gpuatomic.modify addf %most, %total[`1`] fastmath<reassoc>
    }"""


@on("intel-by-4", "pocl", "lavapipe")
def test_block_reduction_then_one_atomic(device):
    grid, block = 2500, [24, 3]
    x = np.random.default_rng(0).integers(0, 200, (3, grid, 24)).astype(np.float32)
    arguments = {"x": x.reshape(3, -1) // 2 % 50, "total": zeros("f32", 2)}
    blocks = arguments["x"].reshape(x.shape)
    out = device.run(BLOCK_SUM, arguments, grid, block)
    assert numbers(out["total"]) == [blocks.sum(), blocks.max(axis=(0, 2)).sum()]


MODES = {
    "xor": operator.xor,
    "up": operator.sub,
    "down": operator.add,
    "idx": lambda _, offset: offset,
}


def write_shuffles(element, width):
    body = "%v = memref.load %x[%i]\n%offset = memref.load %offsets[%i]\n"
    for row, mode in enumerate(MODES):
        body += f"""%r{row}, %ok{row} = gpu.shuffle {mode} %v, %offset, {width} : {element}
            memref.store %r{row}, %out[`{row}`, %i]
            memref.store %ok{row}, %valid[`{row}`, %i]
        """
    return body


def make_shuffle_arguments(element, count):
    return {
        "x": array(element, np.arange(count) * (2**33 + 1 if element == "i64" else 1)),
        "offsets": array("i32", np.random.default_rng(1).integers(0, 4, count)),
        "out": zeros(element, (len(MODES), count)),
        "valid": zeros("i1", (len(MODES), count)),
        "place": zeros("i64", (4, count)),
    }


def assert_shuffled(arguments, out, width, lanes):
    for row, find in enumerate(MODES.values()):
        for k, lane in enumerate(lanes):
            source = find(lane, int(arguments["offsets"][k]))
            is_valid = lane < width and 0 <= source < width
            assert out["valid"][row, k] == is_valid, (row, k)
            if is_valid:
                assert out["out"][row, k] == arguments["x"][k - lane + source], (row, k)


@with_subgroups
@pytest.mark.parametrize(("element", "width"), [("i64", None), ("f16", 4)])
def test_shuffle_within_the_devices_subgroups(device, element, width):
    arguments = make_shuffle_arguments(element, 128)
    body = PLACE + "%own = arith.index_cast %size : index to i32\n"
    body += write_shuffles(element, f"`{width} : i32`" if width else "%own")
    out = device.run(body, arguments, block=128)
    assert_shuffled(arguments, out, width or out["place"][2, 0], out["place"][1].tolist())


@on("intel", "pocl", "lavapipe")
def test_shuffle_of_32_lanes_works_on_narrower_subgroups(device):
    arguments = make_shuffle_arguments("i32", 320)
    body = f"""%inside = arith.cmpi ult, %i, `288` : index
        scf.if %inside {{\n{write_shuffles("i32", "`32 : i32`")}}}"""
    out = device.run(body, arguments, 2, 160)
    assert_shuffled(arguments, out, 32, [k % 32 for k in range(288)])
    assert not out["valid"][:, 288:].any()


@only_on("lavapipe")
def test_shuffle_that_cannot_be_widened_is_refused(device):
    body = PLACE + write_shuffles("i32", "`32 : i32`")
    with pytest.raises(Refusal, match="needs subgroups of 32 threads") as refusal:
        device.run(body, make_shuffle_arguments("i32", 32))
    assert "gpu.shuffle" in refusal.value.line


MOVES = """
    %v = memref.load %x[%i]
    %pair = vector.broadcast %v : f32 to vector<2xf32>
    %sums = gpu.subgroup_reduce add %pair cluster(size = 2) : (vector<2xf32>) -> vector<2xf32>
    %sum = vector.extract %sums[1] : f32 from vector<2xf32>
    memref.store %sum, %out[`0`, %i]
    %third = gpu.subgroup_broadcast %v, specific_lane `2 : i32` : f32
    memref.store %third, %out[`1`, %i]
    %rotated, %ok = gpu.rotate %v, 3, 4 : f32
    scf.if %ok {
      memref.store %rotated, %out[`2`, %i]
    }
    %later = arith.cmpi ne, %lane, `0` : index
    scf.if %later {
      %second = gpu.subgroup_broadcast %v, first_active_lane : f32
      memref.store %second, %out[`3`, %i]
    }"""


def make_move_arguments(count=64):
    values = array("f32", np.arange(1, count + 1))
    return {"x": values, "out": zeros("f32", (4, count)), "place": zeros("i64", (4, count))}


@with_subgroups
def test_broadcast_rotate_and_vectors(device):
    arguments = make_move_arguments()
    out = device.run(PLACE + MOVES, arguments, block=64)
    lanes, x = out["place"][1], arguments["x"]
    first = x - lanes
    assert numbers(out["out"][0]) == numbers(x + first + (lanes ^ 1))
    assert numbers(out["out"][1]) == numbers(first + 2)
    assert numbers(out["out"][2]) == numbers(np.where(lanes < 4, first + (lanes + 3) % 4, 0))
    assert numbers(out["out"][3]) == numbers(np.where(lanes > 0, first + 1, 0))


@on("intel", "pocl", "lavapipe")
def test_maximum_of_a_subgroup_keeps_a_nan(device):
    body = """%v = memref.load %x[%i]
        %r = gpu.subgroup_reduce maximumf %v : (f32) -> f32
        memref.store %r, %x[%i]"""
    out = device.run(body, {"x": array("f32", [1, 2, math.nan, 4, 5, 6, 7, 8])}, block=8)
    assert np.isnan(out["x"]).all()


def list_sources():
    """Gives kernels that the tests above run, with every op and attribute of theirs."""
    reductions = PLACE + write_reductions("f32", SUBGROUP_FORMS)
    return [
        write_kernel(reductions, make_arguments("f32", SUBGROUP_FORMS, 1)),
        write_kernel(
            write_reductions("i32", WORKGROUP_FORMS), make_arguments("i32", WORKGROUP_FORMS, 1)
        ),
        write_kernel(BLOCK_SUM, {"x": zeros("f32", (1, 1)), "total": zeros("f32")}),
        write_kernel(write_shuffles("i32", "`32 : i32`"), make_shuffle_arguments("i32", 1)),
        write_kernel(PLACE + MOVES, make_move_arguments()),
    ]

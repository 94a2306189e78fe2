"""With --reproducible, a float sum has the bits of the exact sum, rounded once."""

from functools import cache

import numpy as np
import pytest
from devices import Refusal, on, on_each_api
from exact import FORMATS, corner_cases, random_cases
from kernels import View, array, bits, from_bits, numbers, write_kernel, zeros
from launch import Problem, ToolError

EXACT = "--reproducible"
COUNT = 80_000
SCATTER = """
    %n = memref.dim %keys, `0` : memref<?xi32>
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %key = memref.load %keys[%i]
      %cell = arith.index_cast %key : i32 to index
      %v = memref.load %values[%i]
      %old = gpuatomic.modify KIND %v, %out[%cell]
    }"""


@cache
def hard_input(element):
    f = FORMATS[element]
    cases = corner_cases(f) + random_cases(f, seed=element, count=COUNT)
    keys = np.repeat(np.arange(len(cases), dtype=np.int32), [len(addends) for _, addends in cases])
    values = [word for _, addends in cases for word in addends]
    columns = [cell for cell, _ in cases], values, [f.add_up(*case) for case in cases]
    return keys, *(from_bits(element, column) for column in columns)


def hard_scatter(element, block, order=None, negate=False):
    keys, start, values, sums = hard_input(element)
    if order is not None:
        shuffled = np.random.default_rng(order).permutation(keys.size)
        keys, values = keys[shuffled], values[shuffled]
    if negate:
        values = from_bits(element, [word ^ FORMATS[element].sign for word in bits(values)])
    return Problem([start, keys, values], [-(-keys.size // block)], [block], {0: sums})


def scatter_source(element, kind="addf"):
    arguments = {"out": zeros(element), "keys": zeros("i32"), "values": zeros(element)}
    return write_kernel(SCATTER.replace("KIND", kind), arguments)


@pytest.mark.parametrize("element", ["f16", "f32", "f64"])
def test_reference_agrees_with_the_processor_on_one_addend(element):
    f = FORMATS[element]
    pairs = [(cell, addends[0]) for cell, addends in corner_cases(f) if addends]
    pairs += [(cell, word) for cell, addends in random_cases(f, 0, 9000) for word in addends[-30:]]
    left, right = (from_bits(element, column) for column in zip(*pairs, strict=True))
    with np.errstate(all="ignore"):
        sums = left + right
    expected = [f.quiet_nan if s != s else word for s, word in zip(sums, bits(sums), strict=True)]
    assert [f.add_up(cell, [addend]) for cell, addend in pairs] == expected


@on_each_api
@pytest.mark.parametrize("element", FORMATS)
def test_hard_sums(device, element):
    bundle = device.compile(scatter_source(element), EXACT)
    device.launch(bundle, hard_scatter(element, block=256, order=1))


@on("intel-by-4", "pocl")
@pytest.mark.parametrize("element", FORMATS)
def test_hard_differences_unoptimised_in_another_order(device, element):
    bundle = device.compile(scatter_source(element, "subf"), EXACT, "-O0")
    device.launch(bundle, hard_scatter(element, block=37, negate=True))


@on_each_api
@pytest.mark.parametrize("element", ["f32", "f64"])
def test_little_scratch_takes_several_passes(device, element):
    bundle = device.compile(scatter_source(element), EXACT)
    problem = hard_scatter(element, block=100, order=2)
    # A third of the cells at a time, or fewer.
    limit = problem.expected[0].size // 3 * {"f32": 80, "f64": 500}[element]
    device.launch(bundle, problem, environment={"GPUATOMIC_SCRATCH_LIMIT": str(limit)})


@on("lavapipe")
def test_scratch_that_cannot_fit_is_an_error(device):
    bundle = device.compile(scatter_source("f32"), EXACT)
    with pytest.raises(ToolError, match="scratch") as refusal:
        device.launch(
            bundle, hard_scatter("f32", 256), environment={"GPUATOMIC_SCRATCH_LIMIT": "8"}
        )
    assert refusal.value.status == 1


@on("lavapipe")
def test_single_cells_of_two_types_beside_a_counter(device):
    body = """
        %single = memref.load %singles[%i]
        %double = memref.load %doubles[%i]
        %0 = gpuatomic.modify addf %single, %single_sum[`0`]
        %1 = gpuatomic.modify addf %double, %double_sum[`0`]
        %2 = gpuatomic.modify addi `1 : i32`, %count[`0`]"""
    arguments, expected = {"count": zeros("i32")}, {}
    for name, element in (("single", "f32"), ("double", "f64")):
        f = FORMATS[element]
        half = np.random.default_rng(0).integers(0, f.infinity, COUNT // 2 - 1).tolist()
        words = [*half, f.power_of_two(-90) + 1, *(word | f.sign for word in half), 3]
        arguments |= {f"{name}_sum": zeros(element), f"{name}s": from_bits(element, words)}
        expected[f"{name}_sum"] = [f.add_up(0, words)]
    out = device.run(body, arguments, COUNT // 100, 100, [EXACT])
    assert {name: bits(out[name]) for name in expected} == expected
    assert out["count"][0] == COUNT


@on("lavapipe")
def test_same_bits_over_a_hundred_runs_and_any_launch_shape(device):
    bundle = device.compile(scatter_source("f32"), EXACT)
    arguments = [zeros("f32"), zeros("i32", 1026), array("f32", [2**24, *[1] * 1024, -(2**24)])]
    for run in range(100):
        block = [1, 2, 3, 6, 9, 18, 19, 27, 57, 128][run % 10]
        problem = Problem(arguments, [-(-1026 // block)], [block], {0: array("f32", 1024)})
        # The validation layers take longer to start than the launch takes.
        device.launch(bundle, problem, environment={"GPUATOMIC_VALIDATE": "0"} if run else {})


@on("lavapipe")
def test_loop_over_a_strided_two_dimensional_output(device):
    body = """
        %row = arith.remui %i, `3` : index
        %v = memref.load %values[%i]
        scf.for %k = `1` to `5` step `2` {
          %0 = gpuatomic.modify addf %v, %out[%row, %k]
          %1 = gpuatomic.modify subf `1.0 : f32`, %out[%row, %k]
        }"""
    values = array("f32", np.repeat([2**40, 0.5, -(2**40)], 30))
    out = device.run(body, {"out": zeros("f32", (3, 5)), "values": values}, 3, 30, [EXACT])
    assert numbers(out["out"]) == [[0, -25, 0, -25, 0]] * 3


@on("lavapipe")
def test_output_that_overlaps_an_input_is_refused_at_launch(device):
    arguments = {"values": zeros("f32", 8), "keys": zeros("i32", 8), "out": View("values", 4, (4,))}
    with pytest.raises(ToolError, match="overlap") as refusal:
        device.run(SCATTER.replace("KIND", "addf"), arguments, block=8, flags=[EXACT])
    assert refusal.value.status == 1


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("addf `1.0 : f32`, %out[`0`]\nmemref.store %old, %other[%i]", "old value"),
        (
            "addf `1.0 : f32`, %out[`0`]\n%v = memref.load %out[%i]\nmemref.store %v, %other[%i]",
            "read",
        ),
        ("mulf `3.0 : f32`, %out[`0`]", "only a sum"),
        ("addf `1.0 : f32`, %shared[`0`]", "workgroup"),
    ],
    ids=["old-value-used", "buffer-read", "product", "workgroup-memory"],
)
def test_what_cannot_be_exact_is_refused_at_its_line(store, body, reason):
    arguments = {"out": zeros("f32"), "other": zeros("f32")}
    source = write_kernel(f"%old = gpuatomic.modify {body}", arguments, {"shared": "1xf32"})
    with pytest.raises(Refusal, match=reason) as refusal:
        store.compile(source, "sm_90", EXACT)
    assert "gpuatomic.modify" in refusal.value.line


@on_each_api
def test_a_sum_through_a_transposed_view(device):
    turned = "memref<?x?xf32, strided<[1, ?]>>"
    body = f"""
        %turned = memref.transpose %out (i, j) -> (j, i) : memref<?x?xf32> to {turned}
        %old = gpuatomic.modify addf `0.5 : f32`, %turned[`0`, `1`] reproducible : f32, {turned}"""
    out = device.run(body, {"out": np.zeros((2, 2), np.float32)}, block=8)
    assert out["out"].tolist() == [[0, 0], [4, 0]]


@on_each_api
@pytest.mark.parametrize(("element", "kind"), [("f32", "addf"), ("f64", "subf")])
def test_each_part_of_a_complex_sum(device, element, kind):
    """A hard sum goes to one part, and -0, which changes nothing, to the other."""
    real = hard_scatter(element, block=256, order=3, negate=kind == "subf")
    start, keys, values = real.arguments
    idle = np.full_like(values, 0.0 if kind == "subf" else -0.0)

    def join(left, right):
        return np.stack([left, right], axis=1).view(f"c{2 * left.itemsize}").ravel()

    # The imaginary parts have the cases in the opposite order.
    keys = np.r_[keys, start.size - 1 - keys]
    arguments = [join(start, start[::-1]), keys, np.r_[join(values, idle), join(idle, values)]]
    sums = join(real.expected[0], real.expected[0][::-1])
    bundle = device.compile(scatter_source(f"complex<{element}>", kind), EXACT)
    device.launch(bundle, Problem(arguments, [-(-keys.size // 256)], [256], {0: sums}))

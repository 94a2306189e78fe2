"""With --reproducible, the float sums of OpenCL C and CUDA have the bits of the exact sum."""

from fractions import Fraction

import numpy as np
import pytest
from c_kernels import C_TYPES, to_llvm, write_c_kernel
from devices import Refusal, on_llvm, read_manifest
from exact import FORMATS
from kernels import View, bits, from_bits, zeros
from launch import Problem, ToolError
from test_exact_sums import EXACT, hard_scatter
from test_llvm_examples import run_clang

on_both_triples = on_llvm("intel", "pocl", is_wide=True)
on_one_device = on_llvm("intel")


def compile_body(device, body, arguments, *flags, level="-O2", **options):
    ir = to_llvm(device, write_c_kernel(body, arguments, **options), level)
    return device.compile(ir, EXACT, *flags)


def compile_scatter(device, element, count, kind="add", *flags, **options):
    arguments = {"out": zeros(element), "keys": zeros("i32"), "values": zeros(element)}
    name = C_TYPES[element]
    helper = f"""__attribute__((noinline))
        void put({name} *cell, {name} value) {{ ATOMIC({kind}, cell, value); }}"""
    body = f"if (i < {count}) put(out + keys[i], values[i]);"
    return compile_body(device, body, arguments, *flags, helpers=helper, **options)


def add_up(element, cells, keys, values):
    words, keys = np.array(bits(values.ravel()), object), keys.ravel()
    sums = [FORMATS[element].add_up(0, words[keys == cell].tolist()) for cell in range(cells)]
    return from_bits(element, sums)


def draw_floats(shape, dtype):
    random = np.random.default_rng(0)
    return (random.normal(size=shape) * 2.0 ** random.integers(-30, 30, shape)).astype(dtype)


@on_both_triples
@pytest.mark.parametrize("element", ["f16", "f32", "f64"])
def test_hard_sums_through_a_helper(device, element):
    problem = hard_scatter(element, block=256, order=1)
    bundle = compile_scatter(device, element, problem.arguments[1].size)
    assert len(read_manifest(bundle)["kernels"][0]["parameters"]) == 3
    assert device.launch(bundle, problem).variant != "test"
    # A third of the cells at a time, or fewer.
    limit = problem.expected[0].size // 3 * {"f16": 20, "f32": 84, "f64": 500}[element]
    problem = hard_scatter(element, block=37, order=2)
    device.launch(bundle, problem, environment={"GPUATOMIC_SCRATCH_LIMIT": str(limit)})


@on_one_device
def test_hard_differences_with_nothing_optimised(device):
    problem = hard_scatter("f32", block=64, negate=True)
    count = problem.arguments[1].size
    device.launch(compile_scatter(device, "f32", count, "sub", "-O0", level="-O0"), problem)


@on_both_triples
def test_particle_example_for_any_order_and_block_size(device):
    count, cells = 1100, 11
    energies = np.exp(np.random.default_rng(0).uniform(-1, 40, count))
    deposits, visits = [Fraction(0)] * cells, np.zeros(cells, np.int64)
    for particle, energy in enumerate(energies):
        cell = particle % cells
        while energy >= 1:
            energy /= 2
            deposits[cell] += Fraction(energy)
            visits[cell] += 1
            cell = (5 * cell + 1) % cells
    expected = {0: np.array(list(map(float, deposits))), 1: visits}

    bundle = device.compile(run_clang(device, "particles", "-O2"), EXACT, "--cuda-atomics")
    for block in (1, 48, 256):
        # A particle's first cell is its position's column.
        shuffled = np.random.default_rng(block).permuted(energies.reshape(-1, cells), axis=0)
        arguments = [np.zeros(cells), 0 * visits, shuffled.ravel(), f"i32={count}", f"i32={cells}"]
        device.launch(bundle, Problem(arguments, [-(-count // block)], [block], expected))


@on_llvm("intel", is_wide=True)
def test_a_moving_pointer_from_a_struct_and_a_written_loop(device):
    values, keys = draw_floats((500, 9), np.float32), np.arange(500, dtype=np.int32) % 7
    arguments = {"keys": keys, "rows": zeros("f32", 63), "width": np.int32(9)}
    arguments |= {"values": values, "total": zeros("f64", 1)}
    body = """
        global float *cell = fields.rows + fields.width * fields.keys[i];
        for (int c = 0; c < fields.width; ++c) ATOMIC(add, cell++, values[9 * i + c]);
        double first = values[9 * i];
        long seen = *(global long *)total, old;
        do {
          old = seen;
          seen = __sync_val_compare_and_swap(
              (global long *)total, old, as_long(as_double(old) + first));
        } while (seen != old);"""
    expected = {
        "rows": add_up("f32", 63, 9 * keys[:, None] + np.arange(9), values),
        "total": add_up("f64", 1, 0 * keys, values[:, 0].astype(np.float64)),
    }
    device.check(compile_body(device, body, arguments, packed=3), arguments, [10], [50], expected)


@on_one_device
@pytest.mark.parametrize(
    "place", ["out + 4", "out - 1", "(global float *)((global char *)out + at)"]
)
def test_an_addend_outside_its_buffer_fails_the_launch(device, place):
    arguments = {"out": zeros("f32", 4), "at": np.int32(2)}
    bundle = compile_body(device, f"ATOMIC(add, {place}, 1.0f);", arguments)
    with pytest.raises(ToolError, match="addend of an exact sum is outside") as failure:
        device.check(bundle, arguments, [1], [4], {})
    assert failure.value.status == 1


@on_one_device
def test_launches_that_cannot_be_exact_are_refused(device):
    arguments = {"out": zeros("f32", 1000), "other": zeros("f32", 8)}
    bundle = compile_body(device, "ATOMIC(add, out + i, 1.0f); other[i] += 1;", arguments)
    with pytest.raises(ToolError, match="share its allocation with no other"):
        device.check(bundle, arguments | {"other": View("out", 500, (8,))}, [1], [8], {})
    # A second pass would add to `other` again.
    problem = Problem(list(arguments.values()), [1], [8])
    with pytest.raises(ToolError, match="of scratch memory"):
        device.launch(bundle, problem, environment={"GPUATOMIC_SCRATCH_LIMIT": "50000"})


@on_one_device
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("other[i] = ATOMIC(add, out, 1.0f);", "its old value is used"),
        ("ATOMIC(add, out, 1.0f); other[i] = out[1];", "also read or write"),
        ("ATOMIC(add, out, 1.0f); *(global float *global *)other = out;", "also read or write"),
        ("ATOMIC(add, i ? out : other, 1.0f);", "in one buffer"),
        ("ATOMIC(add, *(global float *global *)other, 1.0f);", "in one buffer"),
        ("ATOMIC(add, out, 1.0f); ATOMIC(add, (global double *)out, 1.0);", "another type"),
        ("local float sum; ATOMIC(add, &sum, 1.0f);", "in workgroup memory"),
        ("descend(out, i);", "recursive"),
        (
            "int old = *(global int *)out;"
            "__sync_val_compare_and_swap((global int *)out, old, as_int(as_float(old) + 1));",
            "only a sum",
        ),
    ],
)
def test_what_cannot_be_exact_is_refused(device, body, reason):
    helper = """void descend(global float *out, int n) {
        if (n > 1) { descend(out, n - 1); descend(out, n - 2); ATOMIC(add, out, 1.0f); } }"""
    with pytest.raises(Refusal, match=f"cannot be made reproducible: .*{reason}"):
        compile_body(device, body, {"out": zeros("f32"), "other": zeros("f32")}, helpers=helper)


@on_both_triples
def test_a_large_output_in_passes_that_each_find_their_limbs_zero(device):
    cells = 3 * 4200
    keys = np.random.default_rng(1).integers(0, 40, 900, np.int32) * (cells // 40)
    # Each third of the output has a range of its own.
    values = (draw_floats(900, np.float32) * 2.0 ** (keys // 4200 * 40 - 40)).astype(np.float32)
    values[:2] = np.inf, 0
    expected = zeros("f32", cells)
    expected[:: cells // 40] = add_up("f32", 40, keys // (cells // 40), values)
    problem = Problem([zeros("f32", cells), keys, values], [9], [100], {0: expected})
    limit = {"GPUATOMIC_SCRATCH_LIMIT": str(4200 * 84 + 100)}
    device.launch(compile_scatter(device, "f32", 900), problem, environment=limit)

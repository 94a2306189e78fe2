"""A hand-written compare-exchange loop becomes the atomic that it computes, and gives its results.

Each case is the body of a function of the cell `p` and the operand `v`, in OpenCL C, beside what it
does to the cell in Python.
"""

import math
from functools import reduce
from typing import NamedTuple

import numpy as np
import pytest
from c_kernels import C_TYPES, to_llvm, write_c_kernel
from devices import list_operations, on_llvm, only_on
from kernels import array, from_bits, zeros

HELPERS = """
#define ORDERS __ATOMIC_RELAXED, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE
#define EXCHANGE(p, seen, next) __scoped_atomic_compare_exchange_n(p, &seen, next, 0, ORDERS)
#define CAS(p, guess, next) ({ __auto_type seen_ = guess; EXCHANGE(p, seen_, next); seen_; })
#define WORD(p) ((global int *)(p))
#define LONG(p) ((global long *)(p))
"""


class Loop(NamedTuple):
    element: str
    operation: str
    body: str
    step: object


LOOPS = {
    "add": Loop(
        "f64",
        "addf f64",
        """long old = *LONG(p), guess;
        do { guess = old; old = CAS(LONG(p), guess, as_long(as_double(guess) + v)); }
        while (old != guess);""",
        lambda cell, v: cell + v,
    ),
    "reload": Loop(
        "f32",
        "subf f32",
        """int old;
        do old = *(volatile global int *)p;
        while (CAS(WORD(p), old, as_int(as_float(old) - v)) != old);""",
        lambda cell, v: cell - v,
    ),
    "guess": Loop(
        "i32",
        "addi i32",
        "int seen = 0; while (!EXCHANGE(p, seen, seen + v)) {}",
        lambda cell, v: cell + v,
    ),
    "fmax": Loop(
        "f32",
        "maxnumf f32",
        """int seen = *WORD(p);
        while (!EXCHANGE(WORD(p), seen, as_int(__builtin_fmaxf(v, as_float(seen))))) {}""",
        max,
    ),
    "guarded": Loop(
        "i64", "mins i64", "long seen = *p; while (v < seen && !EXCHANGE(p, seen, v)) {}", min
    ),
    "compare": Loop(
        "f32",
        "update i32",
        """int seen = *WORD(p);
        while (as_float(seen) < v && !EXCHANGE(WORD(p), seen, as_int(v))) {}""",
        max,
    ),
    "saturate": Loop(
        "i32",
        "update i32",
        """int seen = *p;
        while (!EXCHANGE(p, seen, seen + v * v > 99999 ? 99999 : seen + v * v)) {}""",
        lambda cell, v: min(cell + v * v, 99999),
    ),
}


def compile_loop(device, loop, arguments, *flags):
    c_type = C_TYPES[loop.element]
    helper = f"static void apply(global {c_type} *p, {c_type} v) {{ {loop.body} }}"
    source = write_c_kernel("apply(out + keys[i], values[i]);", arguments, HELPERS + helper)
    bundle = device.compile(to_llvm(device, source), *flags)
    assert list_operations(bundle) == [loop.operation]
    return bundle


@on_llvm("intel-by-4", is_wide=True)
@pytest.mark.parametrize("name", LOOPS)
def test_loop_is_raised(device, name):
    loop, count, rng = LOOPS[name], 1 << 17, np.random.default_rng(0)
    keys = array("i32", np.minimum(rng.zipf(1.3, count), 500) - 1)
    values = array(loop.element, rng.integers(-40, 41, count))
    arguments = {"out": array(loop.element, [3] * 500), "keys": keys, "values": values}
    expected = [reduce(loop.step, values[keys == k].tolist(), 3) for k in range(500)]
    bundle = compile_loop(device, loop, arguments, "--reassociate")
    device.check(bundle, arguments, [count // 128], [128], {"out": array(loop.element, expected)})


def compile_for_pairs(device, name, cells, values):
    """Gives a bundle, and arguments that bring each operand to a cell of its own."""
    loop = LOOPS[name]
    arguments = {"out": cells, "keys": array("i32", range(cells.size)), "values": values}
    return compile_loop(device, loop, arguments), arguments


@on_llvm("intel-by-4")
def test_comparison_keeps_its_own_rule_for_nan_and_zero(device):
    cells = array("f32", [math.nan, 1, -0.0, 0.0, -1])
    values = array("f32", [1, math.nan, 0.0, -0.0, -0.0])
    bundle, arguments = compile_for_pairs(device, "compare", cells, values)
    device.check(bundle, arguments, [1], [5], {"out": np.where(cells < values, values, cells)})


@on_llvm("intel-as-iris-xe")
def test_float_sum_keeps_subnormals(device):
    """The operands lie on both sides of the size from which an add that flushes is exact."""
    exponents = [0, 1, 2, 24, 25, 26, 27, 28, 100]
    edges = [sign | e << 23 | f for sign in (0, 1 << 31) for e in exponents for f in (0, 0x7FFFFF)]
    cells, values = (from_bits("f32", it.ravel()) for it in np.meshgrid(edges, edges))
    bundle, arguments = compile_for_pairs(device, "reload", cells, values)
    device.check(bundle, arguments, [len(edges)], [len(edges)], {"out": cells - values})


@on_llvm("intel-by-4")
def test_loop_gives_its_old_value_and_whether_it_wrote(device):
    body = """int seen = *left;
        bool took = false;
        while (seen > 0 && !(took = EXCHANGE(left, seen, seen - 1))) {}
        if (took) ATOMIC(add, tickets + seen - 1, 1);
        else ATOMIC(add, missed, 1 + seen);"""
    arguments = {"left": array("i32", 1000), "tickets": zeros("i32", 1000), "missed": zeros("i32")}
    bundle = device.compile(to_llvm(device, write_c_kernel(body, arguments, HELPERS)))
    assert "update i32" in list_operations(bundle)
    expected = {"left": [0], "tickets": [1] * 1000, "missed": [4096 - 1000]}
    device.check(bundle, arguments, [64], [64], {k: array("i32", v) for k, v in expected.items()})


@on_llvm("intel-by-4")
@pytest.mark.parametrize(
    ("body", "step"),
    [
        (
            "bool took = 0; while (s > 0 && !(took = EXCHANGE(p, s, s - 1))) {} s = took ? s : -7;",
            lambda s: (s - 1, s) if s > 0 else (s, -7),
        ),
        (
            """while (s < 3)
              if (s & 1 ? EXCHANGE(p, s, s * 3 + i) : EXCHANGE(p, s, s * 5)) break;""",
            lambda s: (s if s >= 3 else 4 * s + 4 if s & 1 else 5 * s, s),
        ),
    ],
    ids=["freeze", "phi"],
)
def test_result_of_an_exchange_is_passed_on_whole(device, body, step):
    cells = array("i32", range(-4, 6))
    arguments = {"cells": cells, "seen": 0 * cells}
    body = f"global int *p = cells + i; int s = *p;\n{body}\nseen[i] = s;"
    bundle = device.compile(to_llvm(device, write_c_kernel(body, arguments, HELPERS)))
    after, seen = np.int32([step(cell) for cell in cells]).T.copy()
    device.check(bundle, arguments, [1], [cells.size], {"cells": after, "seen": seen})


@only_on("intel-by-4")
@pytest.mark.parametrize(
    "body",
    [
        "while (CAS(p, 0, 1) != 0) {}",
        "int seen = *p; while (seen != 7 || !EXCHANGE(p, seen, 8)) seen = *(volatile int *)p;",
        "int seen = *p; do q[i] = seen; while (!EXCHANGE(p, seen, i));",
        "int seen = *p; for (int k = 0; k < 9;) k += EXCHANGE(p, seen, seen * 3);",
        "int seen = 0; while (!EXCHANGE(p + seen, seen, 1)) {}",
    ],
    ids=["lock", "wait", "push", "repeat", "probe"],
)
def test_loop_that_is_more_than_one_step_stays(device, body):
    arguments = {"p": zeros("i32"), "q": zeros("i32")}
    bundle = device.compile(to_llvm(device, write_c_kernel(body, arguments, HELPERS)))
    assert set(list_operations(bundle)) == {"compare_exchange i32"}


@only_on("intel-by-4")
@pytest.mark.parametrize(
    "body",
    [
        """union { uint word; float number; } old, next;
        do { old.number = *(volatile global float *)out; next.number = old.number + x[i] * x[i]; }
        while (atomic_cmpxchg((volatile global uint *)out, old.word, next.word) != old.word);""",
        """global atomic_float *cell = (global atomic_float *)out;
        float seen = atomic_load_explicit(cell, memory_order_relaxed), v = x[i] * x[i];
        while (!atomic_compare_exchange_weak_explicit(
            cell, &seen, seen + v, memory_order_relaxed, memory_order_relaxed)) {}""",
    ],
    ids=["1.2", "2.0"],
)
def test_loop_of_opencl_built_ins(device, body):
    arguments = {"out": zeros("f32"), "x": array("f32", np.arange(4096) % 7)}
    bundle = device.compile(to_llvm(device, write_c_kernel(body, arguments)))
    assert list_operations(bundle) == ["addf f32"]
    total = array("f32", (arguments["x"] ** 2).sum())
    device.check(bundle, arguments, [64], [64], {"out": total})

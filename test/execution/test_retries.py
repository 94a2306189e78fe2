"""Threads that collide in a compare-exchange loop share their retries, and lose no update."""

import numpy as np
import pytest
from devices import GPUS, only_on
from kernels import array, numbers, write_kernel, zeros

# A CPU device runs too few threads at once to gain, so only one that poses as a GPU does this.
# A lane first tries four times alone. lavapipe runs eight in step, so some are certain to go on.
as_a_gpu = only_on("intel-as-iris-xe", "lavapipe", *GPUS)

LOOPS = ["--atomics", "none"]


def run(device, body, arguments, grid, block, flags=()):
    compile = device.compile_as_gpu if device.name == "lavapipe" else device.compile
    bundle = compile(write_kernel(body, arguments), *flags)
    outputs = device.check(bundle, arguments, [grid], [block], {}, read=arguments).outputs
    return {name: outputs[position] for position, name in enumerate(arguments)}


def count_threads(device):
    return 1 << (20 if device.driver.is_gpu else 14)


@as_a_gpu
@pytest.mark.parametrize("cells", [1, 7, 5000])
def test_float_adds_that_may_not_be_reassociated(device, cells):
    count = count_threads(device)
    keys = np.random.default_rng(cells).integers(0, cells, count, np.int32)
    values = array("f32", np.arange(count) % 5)
    body = """%key = memref.load %keys[%i]
        %k = arith.index_cast %key : i32 to index
        %v = memref.load %values[%i]
        %old = gpuatomic.modify addf %v, %out[%k]"""
    arguments = {"keys": keys, "values": values, "out": zeros("f32", cells)}
    out = run(device, body, arguments, count // 128, 128, LOOPS)
    assert numbers(out["out"]) == np.bincount(keys, values, cells).tolist()


@as_a_gpu
def test_each_step_rounds_as_it_would_alone(device):
    """2^24 + 1 rounds back to 2^24. Two ones that were added up first would get past it."""
    count = count_threads(device)
    body = "%old = gpuatomic.modify addf `1.0 : f32`, %out[`0`]"
    out = run(device, body, {"out": array("f32", 2**24 - count // 2)}, count // 128, 128, LOOPS)
    assert numbers(out["out"]) == [2**24]


@as_a_gpu
def test_neighbours_in_one_word_under_a_branch(device):
    count = count_threads(device)
    body = """%k = arith.remui %i, `7` : index
        %runs = arith.cmpi ne, %k, `2` : index
        scf.if %runs {
          %old = gpuatomic.modify inc_wrap `100 : i8`, %out[%k]
        }"""
    out = run(device, body, {"out": zeros("i8", 7)}, count // 64, 64)
    counts = np.bincount(np.arange(count) % 7) * (np.arange(7) != 2)
    assert numbers(out["out"]) == (counts % 101).tolist()


@as_a_gpu
def test_old_values_come_once_each_from_a_loop_that_backs_off(device):
    count = count_threads(device) // 4
    body = """%old = gpuatomic.modify addf `1.0 : f32`, %out[`0`] order(acq_rel)
        memref.store %old, %olds[%i]"""
    arguments = {"out": zeros("f32"), "olds": zeros("f32", count)}
    out = run(device, body, arguments, count // 128, 128, LOOPS)
    assert numbers(out["out"]) == [count]
    assert np.array_equal(np.sort(out["olds"]), np.arange(count))

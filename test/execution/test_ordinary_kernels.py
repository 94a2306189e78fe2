"""Everything around the atomics works too: views, attributions, helpers and upstream's dialects."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from devices import on_each_api
from kernels import array, numbers, zeros
from problems import small_integers


@on_each_api
def test_dynamic_shapes_strides_and_subviews(device):
    strided = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
    line = "memref<?xi32, strided<[?], offset: ?>>"
    body = f"""
        %j = gpu.global_id y
        %rows = memref.dim %source, `0` : {strided}
        %columns = memref.dim %source, `1` : {strided}
        %plane = memref.subview %cube[1, 2, 1] [1, %rows, %columns] [1, 2, %step]
            : memref<?x?x?xi32> to {strided}
        %diagonal = memref.subview %plane[0, %i] [%rows, 1] [1, 1] : {strided} to {line}
        %v = memref.load %source[%i, %j]
        %0 = gpuatomic.modify addi %v, %plane[%i, %j] : i32, {strided}
        %1 = gpuatomic.modify addi `100 : i32`, %diagonal[%i] : i32, {line}"""
    source, cube = small_integers((3, 5), np.int32), small_integers((2, 9, 17), np.int32, seed=2)
    arguments = {"cube": cube, "source": source, "step": np.int64(3)}
    out = device.run(body, arguments, [3, 1], [1, 5], types={"source": strided, "step": "index"})
    cube[1, 2:8:2, 1:16:3] += source + 500 * np.eye(3, 5, dtype=np.int32)
    assert numbers(out["cube"]) == numbers(cube)


@on_each_api
def test_reshaped_views_and_rank_zero(device):
    body = """
        %flat = memref.collapse_shape %table [[0, 1]] : memref<4x6xi32> into memref<24xi32>
        %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [2, 3, 4]
            : memref<24xi32> into memref<2x3x4xi32>
        %tail = memref.reinterpret_cast %flat to offset: [20], sizes: [4], strides: [1]
            : memref<24xi32> to memref<4xi32, strided<[1], offset: 20>>
        %0 = gpuatomic.modify addi `1 : i32`, %cube[`1`, `0`, %i] : i32, memref<2x3x4xi32>
        %1 = gpuatomic.modify addi `2 : i32`, %tail[%i]
            : i32, memref<4xi32, strided<[1], offset: 20>>
        %2 = gpuatomic.modify addi `3 : i32`, %cell[]"""
    arguments = {"table": zeros("i32", (4, 6)), "cell": zeros("i32", ())}
    out = device.run(body, arguments, block=4, types={"table": "memref<4x6xi32>"})
    assert numbers(out["table"].ravel()) == [0] * 12 + [1] * 4 + [0] * 4 + [2] * 4
    assert out["cell"] == 12


@on_each_api
def test_ids_and_sizes_in_three_dimensions(device):
    names = ["thread_id", "block_id", "block_dim", "grid_dim"]
    body = "%x = gpu.global_id x\n%y = gpu.global_id y\n%z = gpu.global_id z"
    for row, name in enumerate(names):
        for column, axis in enumerate("xyz"):
            body += f"""
            %{name}_{axis} = gpu.{name} {axis}
            %as_{name}_{axis} = arith.index_cast %{name}_{axis} : index to i32
            memref.store %as_{name}_{axis}, %ids[`{row}`, `{column}`, %x, %y, %z]"""
    grid, block = np.array([2, 3, 4]), np.array([5, 3, 2])
    ids = device.run(body, {"ids": zeros("i32", (4, 3, *grid * block))}, grid, block)["ids"]
    for axis, position in enumerate(np.indices(grid * block)):
        wanted = [position % block[axis], position // block[axis], block[axis], grid[axis]]
        for got, expected in zip(ids[:, axis], wanted, strict=True):
            assert (got == expected).all()


@on_each_api
def test_workgroup_histogram_with_private_and_narrow_arrays(device):
    body = """
        scf.if %is_first {
          scf.for %bin = `0` to `7` step `1` {
            memref.store `0 : i8`, %counts[%bin]
            memref.store `0.0 : f32`, %weights[`1`, %bin]
          }
        }
        scf.for %k = `0` to `3` step `1` {
          %key = memref.load %keys[%i, %k]
          memref.store %key, %own[%k]
        }
        gpu.barrier
        scf.for %k = `0` to `3` step `1` {
          %key = memref.load %own[%k]
          %bin = arith.index_cast %key : i32 to index
          %0 = gpuatomic.modify addi `1 : i8`, %counts[%bin] scope(workgroup)
          %1 = gpuatomic.modify addf `0.5 : f32`, %weights[`1`, %bin] scope(workgroup)
        }
        gpu.barrier
        %flushes = arith.cmpi ult, %thread, `7` : index
        scf.if %flushes {
          %count = memref.load %counts[%thread]
          %wide = arith.extui %count : i8 to i32
          %weight = memref.load %weights[`1`, %thread]
          %2 = gpuatomic.modify addi %wide, %bins[%thread]
          %3 = gpuatomic.modify addf %weight, %sums[%thread]
        }"""
    keys = np.random.default_rng(0).integers(0, 7, (9 * 50, 3), np.int32)
    arguments = {"bins": zeros("i32", 7), "sums": zeros("f32", 7), "keys": keys}
    shared = {"counts": "7xi8", "weights": "2x7xf32"}
    out = device.run(body, arguments, 9, 50, workgroup=shared, private={"own": "3xi32"})
    assert numbers(out["bins"]) == numbers(out["sums"] * 2) == numbers(np.bincount(keys.ravel()))


@on_each_api
def test_globals_and_alloca(device):
    shared = "memref<3xi16, #gpu.address_space<workgroup>>"
    helpers = f"""
        memref.global "private" constant @primes : memref<4xi16> = dense<[2, 3, 5, 7]>
        memref.global "private" @partial : {shared} = uninitialized"""
    body = f"""
        %primes = memref.get_global @primes : memref<4xi16>
        %partial = memref.get_global @partial : {shared}
        %own = memref.alloca() : memref<4xi16>
        scf.if %is_first {{
          memref.store `0 : i16`, %partial[`2`] : {shared}
        }}
        gpu.barrier
        %prime = memref.load %primes[%thread] : memref<4xi16>
        memref.store %prime, %own[%thread] : memref<4xi16>
        %0 = gpuatomic.modify muli %prime, %own[%thread] : i16, memref<4xi16>
        %square = memref.load %own[%thread] : memref<4xi16>
        %1 = gpuatomic.modify addi %square, %partial[`2`] : i16, {shared}
        gpu.barrier
        %total = memref.load %partial[`2`] : {shared}
        memref.store %total, %totals[%i]"""
    out = device.run(body, {"totals": zeros("i16", 8)}, 2, 4, helpers=helpers)
    assert numbers(out["totals"]) == [4 + 9 + 25 + 49] * 8


@on_each_api
def test_helpers_inlined_or_not(device):
    helpers = """
        func.func private @split(%n: index) -> (index, i32) attributes {no_inline} {
          %c3 = arith.constant 3 : index
          %row = arith.remui %n, %c3 : index
          %rest = arith.divui %n, %c3 : index
          %value = arith.index_cast %rest : index to i32
          return %row, %value : index, i32
        }
        func.func private @add_to_last(%table: memref<?x?xi32>, %n: index) attributes {no_inline} {
          %c1 = arith.constant 1 : index
          %row, %value = func.call @split(%n) : (index) -> (index, i32)
          %width = memref.dim %table, %c1 : memref<?x?xi32>
          %last = arith.subi %width, %c1 : index
          %old = gpuatomic.modify addi %value, %table[%row, %last] : i32, memref<?x?xi32>
          return
        }
        func.func private @twice(%table: memref<?x?xi32>, %n: index) {
          func.call @add_to_last(%table, %n) : (memref<?x?xi32>, index) -> ()
          func.call @add_to_last(%table, %n) : (memref<?x?xi32>, index) -> ()
          return
        }"""
    body = "func.call @twice(%table, %i) : (memref<?x?xi32>, index) -> ()"
    out = device.run(body, {"table": zeros("i32", (3, 2))}, 3, 30, helpers=helpers)
    assert numbers(out["table"]) == [[0, 2 * sum(range(30))]] * 3


@on_each_api
def test_scalars_of_every_type_past_the_push_constant_limit(device):
    scalars = [np.int8(-5), np.int16(-300), np.int32(-70_000), np.int64(-(2**40))]
    scalars += [np.float16(1.5), np.float32(-0.25), np.float64(2.0**-40)]
    scalars += [np.int32(k) for k in range(30)]
    arguments = {f"s{k}": value for k, value in enumerate(scalars)}
    body = ""
    for k, value in enumerate(scalars):
        kind, width = value.dtype.kind, 8 * value.itemsize
        cast = "arith.sitofp" if kind == "i" else "arith.extf" if width < 64 else "arith.bitcast"
        body += f"""
        %wide{k} = {cast} %s{k} : {kind}{width} to f64
        %chosen{k} = arith.select %flag, %wide{k}, `0.0 : f64` : f64
        memref.store %chosen{k}, %out[`{k}`]"""
    out = device.run(body, {**arguments, "flag": np.bool_(True), "out": zeros("f64", len(scalars))})
    assert numbers(out["out"]) == [float(value) for value in scalars]


@on_each_api
def test_affine_index_and_switch(device):
    body = """
        %cell = affine.apply affine_map<(d) -> ((d - 7) floordiv 4 mod 5)>(%i)
        %end = affine.min affine_map<(d) -> (d ceildiv 3, 6)>(%i)
        affine.for %k = 0 to %end step 2 {
          %0 = gpuatomic.modify addi `1 : i32`, %out[`0`, %cell]
        }
        %quotient = index.ceildivu %i, `9`
        %mixed = index.xor %quotient, %i
        %small = index.remu %mixed, `5`
        %v = scf.index_switch %small -> i32
        case 1 { scf.yield `10 : i32` : i32 }
        case 3 { scf.yield `30 : i32` : i32 }
        default {
          %number = index.casts %i : index to i32
          scf.yield %number : i32
        }
        %1 = gpuatomic.modify addi %v, %out[`1`, %small]"""
    expected = zeros("i32", (2, 5))
    for i in range(60):
        expected[0, (i - 7) // 4 % 5] += len(range(0, min(-(-i // 3), 6), 2))
        small = (-(-i // 9) ^ i) % 5
        expected[1, small] += {1: 10, 3: 30}.get(small, i)
    assert numbers(device.run(body, {"out": expected * 0}, 2, 30)["out"]) == numbers(expected)


@on_each_api
def test_math(device):
    functions = {
        "sqrt": np.sqrt,
        "rsqrt": lambda x: x**-0.5,
        "exp": np.exp,
        "exp2": np.exp2,
        "log": np.log,
        "log2": np.log2,
        "sin": np.sin,
        "cos": np.cos,
        "tanh": np.tanh,
        "absf": np.abs,
        "floor": np.floor,
        "ceil": np.ceil,
        "roundeven": np.rint,
    }
    body = "%x = memref.load %xs[%i]" + "".join(
        f"\n%{name} = math.{name} %x : f32\nmemref.store %{name}, %ys[`{row}`, %i]"
        for row, name in enumerate(functions)
    )
    xs = array("f32", np.arange(1, 25) / 8)
    ys = device.run(body, {"ys": zeros("f32", (len(functions), 24)), "xs": xs}, block=24)["ys"]
    for got, (name, function) in zip(ys, functions.items(), strict=True):
        # Vulkan promises no more than this for sin and cos.
        np.testing.assert_allclose(got, function(xs), rtol=1e-5, atol=2**-11, err_msg=name)


@on_each_api
def test_vector_complex_and_bf16_arithmetic(device):
    body = """
        %four = vector.load %rows[%i, `0`] : memref<?x?xf32>, vector<4xf32>
        %two = vector.broadcast `2.0 : f32` : f32 to vector<4xf32>
        %doubled = arith.mulf %four, %two : vector<4xf32>
        %0 = gpuatomic.modify addf %doubled, %sums[`1`] : vector<4xf32>, memref<?xf32>
        %across = vector.reduction <add>, %four : vector<4xf32> into f32
        %1 = gpuatomic.modify addf %across, %sums[`0`]
        vector.store %doubled, %rows[%i, `0`] : memref<?x?xf32>, vector<4xf32>

        %re = vector.extract %four[0] : f32 from vector<4xf32>
        %im = vector.extract %four[3] : f32 from vector<4xf32>
        %z = complex.create %re, %im : complex<f32>
        %square = complex.mul %z, %z : complex<f32>
        %2 = gpuatomic.modify addf %square, %squares[`0`]

        %short = arith.truncf %re : f32 to bf16
        %product = arith.mulf %short, `1.5 : bf16` : bf16
        memref.store %product, %products[%i]"""
    rows = small_integers((33, 4), np.float32)
    arguments = {"sums": zeros("f32", 5), "squares": zeros("complex<f32>")}
    out = device.run(body, {**arguments, "products": zeros("bf16", 33), "rows": rows}, block=33)
    assert numbers(out["sums"]) == [rows.sum(), *2 * rows.sum(axis=0)]
    assert numbers(out["rows"]) == numbers(2 * rows)
    assert out["squares"][0] == ((rows[:, 0] + 1j * rows[:, 3]) ** 2).sum()
    assert numbers(out["products"]) == numbers(1.5 * rows[:, 0])


@on_each_api
def test_pointers(device):
    pointer = "!ptr.ptr<#ptr.generic_space>"
    body = f"""
        %lane = arith.remui %i, `3` : index
        %offset = arith.muli %lane, `2` : index
        %half = ptr.ptr_add %halves, %offset : {pointer}, index
        %0 = gpuatomic.modify addi `1 : i16`, %half : i16, {pointer}
        %position = arith.index_cast %lane : index to i64
        %float = llvm.getelementptr %floats[%position] : (!llvm.ptr, i64) -> !llvm.ptr, f32
        %1 = gpuatomic.modify addf `0.5 : f32`, %float : f32, !llvm.ptr"""
    arguments = {"halves": zeros("i16", 3), "floats": zeros("f32", 3)}
    out = device.run(body, arguments, 2, 50, types={"halves": pointer, "floats": "!llvm.ptr"})
    assert numbers(out["halves"]) == numbers(2 * out["floats"]) == [34, 33, 33]


@on_each_api
def test_upstream_atomics_and_update(device):
    body = """
        %v = memref.load %values[%i]
        %0 = memref.atomic_rmw addf %v, %cells[`0`] : (f32, memref<?xf32>) -> f32
        %1 = memref.atomic_rmw maximumf %v, %cells[`1`] : (f32, memref<?xf32>) -> f32
        %2 = memref.generic_atomic_rmw %cells[`2`] : memref<?xf32> {
        ^bb0(%current: f32):
          %size = math.absf %v : f32
          %new = arith.addf %current, %size : f32
          memref.atomic_yield %new : f32
        }
        %3 = gpuatomic.update %state[`1`] : i8, memref<?xi8> {
        ^bb0(%current: i8):
          %scaled = arith.muli %current, `5 : i8` : i8
          %new = arith.addi %scaled, `3 : i8` : i8
          gpuatomic.yield %new : i8
        }"""
    values = small_integers(300, np.float32)
    out = device.run(
        body, {"cells": zeros("f32", 3), "state": zeros("i8", 3), "values": values}, 3, 100
    )
    state = 0
    for _ in values:
        state = (5 * state + 3) % 256
    assert numbers(out["cells"]) == [values.sum(), 4, abs(values).sum()]
    assert out["state"].view(np.uint8).tolist() == [0, state, 0]


@on_each_api
def test_helper_with_an_unreachable_exit(device):
    helpers = """
        func.func @add_square(%cell: memref<?xi32>, %at: index, %v: i32) -> i32 {
          %zero = arith.constant 0 : i32
          %is_negative = arith.cmpi slt, %v, %zero : i32
          cf.cond_br %is_negative, ^never, ^work
        ^never:
          ub.unreachable
        ^work:
          %square = arith.muli %v, %v : i32
          %old = gpuatomic.modify addi %square, %cell[%at] : i32, memref<?xi32>
          return %old : i32
        }"""
    body = """
        %old = func.call @add_square(%cells, `0`, `7 : i32`) : (memref<?xi32>, index, i32) -> i32
        memref.store %old, %cells[`1`]"""
    out = device.run(body, {"cells": array("i32", [5, 0])}, helpers=helpers)
    assert numbers(out["cells"]) == [54, 5]


@on_each_api
def test_integers_round_once_to_bf16(device):
    def nearest_bf16(number):
        unit = 2 ** max(abs(number).bit_length() - 8, 0)
        return round(Fraction(number, unit)) * unit

    # Halfway between two bf16 values, and just to each side, which f32 cannot tell apart.
    words = [
        sign * ((middle << shift) + step)
        for sign, middle, step in product((1, -1), (257, 259), (-1, 0, 1))
        for shift in range(0, 55, 3)
    ]
    body = """
        %wide = memref.load %words[%i]
        %half = arith.trunci %wide : i64 to i32"""
    forms = [("sitofp", "wide", 64), ("uitofp", "wide", 64), ("sitofp", "half", 32)]
    for row, (op, value, width) in enumerate(forms):
        body += f"""
        %r{row} = arith.{op} %{value} : i{width} to bf16
        memref.store %r{row}, %out[`{row}`, %i]"""
    arguments = {"words": array("i64", words), "out": zeros("bf16", (3, len(words)))}
    out = device.run(body, arguments, len(words))["out"]
    integers = [arguments["words"].astype(t).tolist() for t in (np.int64, np.uint64, np.int32)]
    assert numbers(out) == [[nearest_bf16(number) for number in row] for row in integers]


@on_each_api
def test_loop_with_no_rounds_gives_its_first_values(device):
    body = """
        %total = scf.for %k = `0` to %i step `1` iter_args(%sum = `100 : i32`) -> i32 {
          %v = memref.load %values[%k]
          %next = arith.addi %sum, %v : i32
          scf.yield %next : i32
        }
        %old = gpuatomic.modify addi %total, %out[%i]"""
    out = device.run(body, {"values": array("i32", [1, 2, 3]), "out": zeros("i32", 4)}, block=4)
    assert numbers(out["out"]) == [100, 101, 103, 106]


@on_each_api
def test_parallel_loops_copies_and_masked_vectors(device):
    body = """
        memref.copy %values, %copy : memref<?xi32> to memref<?xi32>
        scf.parallel (%k) = (`0`) to (`3`) step (`1`) {
          %0 = gpuatomic.modify addi `10 : i32`, %copy[%k]
        }
        scf.forall (%k) in (2) {
          %1 = gpuatomic.modify addi `100 : i32`, %copy[%k]
        }
        %tail = vector.transfer_read %values[`3`], `7 : i32` : memref<?xi32>, vector<4xi32>
        %2 = gpuatomic.modify addi %tail, %out[`0`] : vector<4xi32>, memref<?xi32>"""
    arguments = {"values": array("i32", range(5)), "copy": zeros("i32", 5), "out": zeros("i32", 4)}
    out = device.run(body, arguments)
    assert numbers(out["copy"]) == [110, 111, 12, 3, 4]
    assert numbers(out["out"]) == [3, 4, 7, 7]


@on_each_api
@pytest.mark.parametrize("divisor", [3, 1000, 2**40 + 1, -7, "block_dim"])
def test_several_divisions_by_one_constant(device, divisor):
    """NVIDIA's Vulkan driver takes them for one. A shader's block size is a constant to it."""
    random, number = np.random.default_rng(0), 96 if divisor == "block_dim" else divisor
    x = random.integers(-(2**63), 2**63, (3, 96)) >> random.choice([0, 20, 40], 96)
    x[:, ::2] = abs(x[:, ::2])
    body = "%size = gpu.block_dim x\n%block_dim = arith.index_cast %size : index to i64"
    by = "%block_dim" if divisor == "block_dim" else f"`{divisor} : i64`"
    body += "".join(f"\n%x{k} = memref.load %x[`{k}`, %i]" for k in range(3))
    for (row, op), k in product(enumerate(["divui", "remui", "divsi", "remsi"]), range(3)):
        body += f"""
            %{op}{k} = arith.{op} %x{k}, {by} : i64
            memref.store %{op}{k}, %out[`{row}`, `{k}`, %i]"""
    out = device.run(body, {"x": x, "out": zeros("i64", (4, 3, 96))}, block=96)["out"]
    unsigned, rest = np.divmod(x.view(np.uint64), np.uint64(number % 2**64)), np.fmod(x, number)
    np.testing.assert_array_equal(out[:2].view(np.uint64), unsigned)
    np.testing.assert_array_equal(out[2:], [(x - rest) // number, rest])


@on_each_api
def test_divisions_of_numbers_whose_range_the_driver_knows(device):
    """They come from the thread's id, and some are negative."""
    i = np.arange(96)
    dividends = {"less": i - 7, "quarter": (i - 7) // 4, "wide": (i - 48) << 33}
    body = """%id = arith.index_cast %i : index to i64
        %less = arith.subi %id, `7 : i64` : i64
        %quarter = arith.floordivsi %less, `4 : i64` : i64
        %centred = arith.subi %id, `48 : i64` : i64
        %wide = arith.shli %centred, `33 : i64` : i64
        %odd = arith.ori %centred, `1 : i64` : i64"""
    divisors = {"`5 : i64`": 5, "`-3 : i64`": -3, "%odd": (i - 48) | 1}
    expected = []
    for (name, x), (by, y) in product(dividends.items(), divisors.items()):
        rest = np.fmod(x, y)
        unsigned = np.divmod(x.view(np.uint64), np.asarray(y).view(np.uint64))
        results = [(x - rest) // y, rest, x // y, *(it.view(np.int64) for it in unsigned)]
        ops = ["divsi", "remsi", "floordivsi", "divui", "remui"]
        for op, result in zip(ops, results, strict=True):
            body += f"""
                %r{len(expected)} = arith.{op} %{name}, {by} : i64
                memref.store %r{len(expected)}, %out[`{len(expected)}`, %i]"""
            expected.append(result)
    out = device.run(body, {"out": zeros("i64", (len(expected), 96))}, 3, 32)["out"]
    assert np.flatnonzero((out != expected).any(axis=1)).tolist() == []

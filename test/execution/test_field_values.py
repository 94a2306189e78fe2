"""Faults that other GPU compilers have shipped, in the values that atomics give.

test_field_memory.py has those about neighbours, spaces and orders, and test_field_output.py those
that show in the emitted code.
"""

import math

import numpy as np
import pytest
from devices import Refusal, on_each_api, only_on
from kernels import FLOATS, array, bits, from_bits, numbers, zeros

LOOPS = ("--atomics", "none")
natively_and_as_loops = pytest.mark.parametrize("flags", [(), LOOPS], ids=["native", "loops"])


@on_each_api
def test_loop_ends_on_nan_and_returns_its_bits(device):
    nans = {"f16": 0x7E01, "bf16": 0x7FC1, "f32": 0x7FC00001, "f64": 0x7FF8000000000001}
    arguments = {t: from_bits(t, [nans[t], 0]) for t in FLOATS}
    body = "".join(
        f"""
        %old_{t} = gpuatomic.modify addf `1.0 : {t}`, %{t}[`0`]
        gpuatomic.store %old_{t}, %{t}[`1`]"""
        for t in FLOATS
    )
    out = device.run(body, arguments, flags=LOOPS)
    for t in FLOATS:
        assert math.isnan(numbers(out[t])[0])
        assert bits(out[t])[1] == nans[t]


@on_each_api
@natively_and_as_loops
def test_maximum_of_negative_floats(device, flags):
    body = """
        %v = memref.load %values[%i]
        %0 = gpuatomic.modify maximumf %v, %cells[`0`]
        %1 = gpuatomic.modify maxnumf %v, %cells[`1`]"""
    arguments = {"cells": array("f32", [-np.inf] * 2), "values": array("f32", range(-2000, -976))}
    assert numbers(device.run(body, arguments, 8, 128, flags)["cells"]) == [-977, -977]


@on_each_api
@natively_and_as_loops
def test_minimum_and_maximum_of_zeros_and_nan(device, flags):
    lowest, nan = np.finfo(np.float32).min, np.nan
    # The kind, the cell, two operands in order, and the result.
    cases = [
        ("maximumf", lowest, -0.0, -0.0, -0.0),
        ("maxnumf", lowest, -0.0, -0.0, -0.0),
        ("minimumf", -1, -0.0, -0.0, -1),
        ("minnumf", -1, -0.0, -0.0, -1),
        ("maximumf", -1, -0.0, 0.0, 0.0),
        ("maximumf", -1, 0.0, -0.0, 0.0),
        ("minimumf", 1, -0.0, 0.0, -0.0),
        ("minimumf", 1, 0.0, -0.0, -0.0),
    ]
    for either_nan in (nan, -nan):
        for kind, result in (("maximumf", nan), ("minimumf", nan), ("maxnumf", 3), ("minnumf", 1)):
            cases += [(kind, 1, either_nan, 3, result), (kind, 1, 3, either_nan, result)]
    kinds, cells, first, second, results = zip(*cases, strict=True)
    names = sorted(set(kinds))
    body = """
        %kind = memref.load %kinds[%i]
        scf.for %k = `0` to `2` step `1` {
          %v = memref.load %operands[%k, %i]"""
    for number, kind in enumerate(names):
        body += f"""
          %is_{kind} = arith.cmpi eq, %kind, `{number} : i32` : i32
          scf.if %is_{kind} {{
            %old = gpuatomic.modify {kind} %v, %cells[%i]
          }}"""
    arguments = {"cells": array("f32", cells), "operands": array("f32", [first, second])}
    arguments["kinds"] = array("i32", [names.index(kind) for kind in kinds])
    out = device.run(body + "\n}", arguments, block=len(cases), flags=flags)
    # The text of a float tells the zeros apart, and is the same for every NaN.
    assert list(map(str, out["cells"])) == list(map(str, array("f32", results)))


@on_each_api
def test_signed_and_unsigned_differ_on_the_top_bit_in_every_lane(device):
    widths, kinds = (8, 16, 32, 64), ("maxu", "maxs", "minu", "mins")
    arguments = {f"i{w}": np.ones((4, 4), f"int{w}") for w in widths}
    body = "".join(
        f"%{kind}{w} = gpuatomic.modify {kind} `{-(2 ** (w - 1))} : i{w}`, %i{w}[`{row}`, %i]\n"
        for w in widths
        for row, kind in enumerate(kinds)
    )
    out = device.run(body, arguments, block=4)
    for w in widths:
        top = 2 ** (w - 1)
        assert bits(out[f"i{w}"]) == [[top] * 4, [1] * 4, [1] * 4, [top] * 4]


@on_each_api
def test_subnormals_are_preserved_on_request(device):
    body = """
        scf.if %is_first {
          memref.store `0.0 : f32`, %shared[`0`]
        }
        gpu.barrier
        %least = memref.load %single[`2`]
        %least_half = memref.load %half[`1`]
        scf.for %round = `0` to `8` step `1` {
          %0 = gpuatomic.modify addf %least, %single[`0`] subnormals(preserve)
          %1 = gpuatomic.modify addf %least, %shared[`0`] subnormals(preserve)
        }
        scf.for %round = `0` to `4` step `1` {
          %2 = gpuatomic.modify addf %least_half, %half[`0`] subnormals(preserve)
        }
        gpu.barrier
        scf.if %is_first {
          %total = memref.load %shared[`0`]
          memref.store %total, %single[`1`]
        }"""
    arguments = {"single": from_bits("f32", [0, 0, 1]), "half": from_bits("f16", [0, 1])}
    try:
        out = device.run(body, arguments, block=128, workgroup={"shared": "1xf32"})
    except Refusal as refusal:
        assert "subnormal" in refusal.reason
        assert not device.keeps_subnormals("f32")
        return
    assert bits(out["single"])[:2] == [0x400, 0x400]
    assert bits(out["half"])[0] == 0x200


@on_each_api
@natively_and_as_loops
def test_bf16_sum_stops_at_256(device, flags):
    body = """
        %is_early = arith.cmpi ult, %i, `256` : index
        scf.if %is_early {
          %0 = gpuatomic.modify addf `1.0 : bf16`, %cells[`0`]
        }
        %1 = gpuatomic.modify addf `1.0 : bf16`, %cells[`1`]"""
    out = device.run(body, {"cells": zeros("bf16", 2)}, 10, 100, flags)
    assert bits(out["cells"]) == [0x4380, 0x4380]


@on_each_api
def test_narrow_sums_are_not_combined_without_permission(device):
    """The benchmark's group `one by one` records the ratio of their times."""
    body = """
        %bin = arith.remui %i, `10` : index
        scf.for %row = `0` to `10` step `1` {
          %0 = gpuatomic.modify addf `1.0 : f32`, %wide[%row, %bin]
          %1 = gpuatomic.modify addf `1.0 : bf16`, %narrow[%row, %bin]
        }"""
    arguments = {"wide": zeros("f32", (10, 10)), "narrow": zeros("bf16", (10, 10))}
    out = device.run(body, arguments, 10_000, 100)
    assert numbers(out["wide"]) == [[100_000] * 10] * 10
    assert numbers(out["narrow"]) == [[256] * 10] * 10


@on_each_api
def test_complex_add_is_atomic_as_a_whole(device):
    body = """
        %v = complex.create `1.0 : f32`, `-2.0 : f32` : complex<f32>
        %old = gpuatomic.modify addf %v, %cell[`0`]
        memref.store %old, %seen[%i]"""
    arguments = {"cell": zeros("complex<f32>"), "seen": zeros("complex<f32>", 1024)}
    out = device.run(body, arguments, 8, 128)
    assert out["cell"][0] == 1024 - 2048j
    assert np.sort(out["seen"]).tolist() == [k * (1 - 2j) for k in range(1024)]


@on_each_api
@natively_and_as_loops
def test_increment_and_decrement_wrap_at_their_bound(device, flags):
    body = """
        %0 = gpuatomic.modify inc_wrap `4 : i32`, %cells[`0`]
        %1 = gpuatomic.modify dec_wrap `4 : i32`, %cells[`1`]"""
    assert numbers(device.run(body, {"cells": zeros("i32", 2)}, 17, 59, flags)["cells"]) == [3, 2]


@on_each_api
def test_vector_add_touches_only_its_elements(device):
    body = """
        %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf16>
        %old = gpuatomic.modify addf %v, %cells[`4`] : vector<4xf16>, memref<?xf16>"""
    out = device.run(body, {"cells": zeros("f16", 12)}, block=64)
    assert numbers(out["cells"]) == [0] * 4 + [64, 128, 192, 256] + [0] * 4


@on_each_api
def test_one_64_bit_compare_exchange_wins(device):
    body = f"""
        %old, %won = gpuatomic.compare_exchange `0 : i64`, `{2**40 + 1} : i64`, %cell[`0`]
        %count = arith.extui %won : i1 to i32
        memref.store %count, %wins[%i]"""
    out = device.run(body, {"cell": zeros("i64"), "wins": zeros("i32", 1000)}, 10, 100)
    assert out["cell"][0] == 2**40 + 1
    assert out["wins"].sum() == 1


@only_on("intel-as-iris-xe")
def test_64_bit_add_needs_no_f64(device):
    body = f"%old = gpuatomic.modify addi `{2**32} : i64`, %cell[`0`]"
    assert device.run(body, {"cell": zeros("i64")}, block=16)["cell"][0] == 2**36


@on_each_api
@natively_and_as_loops
def test_many_adds_lose_none(device, flags):
    body = """
        %0 = gpuatomic.modify addi `1 : i32`, %count[`0`]
        scf.for %cell = `0` to `2` step `1` {
          %limit = memref.load %limits[%cell]
          %end = arith.index_cast %limit : i32 to index
          %is_below = arith.cmpi ult, %i, %end : index
          scf.if %is_below {
            %1 = gpuatomic.modify addf `1.0 : f32`, %sums[%cell]
          }
        }
        %is_early = arith.cmpi ult, %i, `65536` : index
        scf.if %is_early {
          %bin = arith.remui %i, `64` : index
          %2 = gpuatomic.modify addf `1.0 : f32`, %bins[%bin]
        }"""
    arguments = {"count": zeros("i32"), "sums": zeros("f32", 2), "bins": zeros("f32", 64)}
    out = device.run(body, {**arguments, "limits": array("i32", [1024, 10**6])}, 4096, 256, flags)
    assert out["count"][0] == 2**20
    assert numbers(out["sums"]) == [1024, 10**6]
    assert numbers(out["bins"]) == [1024] * 64


@on_each_api
def test_contended_minimum(device):
    body = """
        %number = arith.index_cast %i : index to i32
        %v = arith.sitofp %number : i32 to f32
        %n = memref.dim %cells, `0` : memref<?xf32>
        %cell = arith.remui %i, %n : index
        %old = gpuatomic.modify minnumf %v, %cells[%cell]"""
    for n in (1, 64, 1024, 65536):
        out = device.run(body, {"cells": array("f32", [np.inf] * n)}, 2**14, 256)
        assert numbers(out["cells"]) == list(range(n))

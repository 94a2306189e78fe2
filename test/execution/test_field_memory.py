"""Faults that other GPU compilers have shipped, about neighbours, address spaces and orders."""

import numpy as np
import pytest
from devices import on_each_api
from kernels import View, array, bits, from_bits, numbers, zeros
from launch import ToolError

GENERIC_HELPER = """
    func.func private @count(%cell: memref<1xi32>) attributes {no_inline} {
      %c0 = arith.constant 0 : index
      %one = arith.constant 1 : i32
      %old = gpuatomic.modify addi %one, %cell[%c0] order(acq_rel) : i32, memref<1xi32>
      return
    }"""


def with_shared_cell(element, body):
    """Runs `body` between zeroing %shared and copying it to %totals[%group]."""
    return f"""
        scf.if %is_first {{
          memref.store `{"0.0" if element[0] == "f" else 0} : {element}`, %shared[`0`]
        }}
        gpu.barrier
        {body}
        gpu.barrier
        scf.if %is_first {{
          %total = memref.load %shared[`0`]
          memref.store %total, %totals[%group]
        }}"""


@on_each_api
def test_byte_compare_exchange_is_strong_beside_busy_neighbours(device):
    # Thread 1 of each four exchanges byte 1 of a word. The others add 256 times 1 to their bytes.
    body = """
        %word = arith.divui %i, `4` : index
        %byte = arith.remui %i, `4` : index
        %exchanges = arith.cmpi eq, %byte, `1` : index
        scf.if %exchanges {
          %old, %ok = gpuatomic.compare_exchange `0x22 : i8`, `0xF0 : i8`, %bytes[%word, `1`]
          %seen = arith.extui %old : i8 to i32
          %report = arith.select %ok, %seen, `-1 : i32` : i32
          memref.store %report, %reports[%word]
        }
        %other = arith.addi %word, `33` : index
        %other_word = arith.remui %other, `256` : index
        %adds = arith.cmpi ne, %byte, `1` : index
        scf.if %adds {
          scf.for %round = `0` to `128` step `1` {
            %0 = gpuatomic.modify addi `1 : i8`, %bytes[%word, %byte] order(acq_rel)
            %1 = gpuatomic.modify addi `1 : i8`, %bytes[%other_word, %byte] order(acq_rel)
          }
        }"""
    words = from_bits("i8", [[0x11, 0x22, 0x33, 0x44]] * 256)
    out = device.run(body, {"bytes": words, "reports": zeros("i32", 256)}, 8, 128)
    assert numbers(out["reports"]) == [0x22] * 256
    assert bits(out["bytes"]) == [[0x11, 0xF0, 0x33, 0x44]] * 256


@on_each_api
def test_last_of_nine_halves_leaves_what_follows(device):
    arguments = {name: array("f16", [5] * 11) for name in ("first", "second")}
    arguments["alone"] = array("f16", [5] * 9)
    arguments["aligned"] = View("first", 0, (9,))
    arguments["shifted"] = View("second", 1, (9,))
    body = """
        %0 = gpuatomic.modify minimumf `2.0 : f16`, %alone[`8`]
        %1 = gpuatomic.modify minimumf `2.0 : f16`, %aligned[`8`]
        %2 = gpuatomic.modify minimumf `2.0 : f16`, %shifted[`8`]
        %3 = gpuatomic.modify minimumf `3.0 : f16`, %shifted[`0`]"""
    out = device.run(body, arguments)
    assert numbers(out["alone"]) == [5] * 8 + [2]
    assert numbers(out["first"]) == [5] * 8 + [2, 5, 5]
    assert numbers(out["second"]) == [5, 3] + [5] * 7 + [2, 5]


@on_each_api
def test_acquiring_a_flag_shows_the_data_in_either_space(device):
    # Each reader reports 0 if the flag was down, else the data. Nobody waits for anybody.
    def message(k, data, flag):
        return f"""
        scf.if %is_first {{
          memref.store `42 : i32`, {data}
          gpuatomic.store `1 : i32`, {flag} order(release)
        }}
        %flag{k} = gpuatomic.load {flag} order(acquire)
        %is_up{k} = arith.cmpi ne, %flag{k}, `0 : i32` : i32
        scf.if %is_up{k} {{
          %data = memref.load {data}
          memref.store %data, %reports[`{k}`, %i]
        }}"""

    body = """
        scf.if %is_first {
          memref.store `-1 : i32`, %shared[`0`]
          memref.store `0 : i32`, %shared[`1`]
        }
        gpu.barrier"""
    body += message(0, "%payloads[`0`, %group]", "%flags[`0`, %group]")
    body += message(1, "%payloads[`1`, %group]", "%shared[`1`]")
    body += message(2, "%shared[`0`]", "%flags[`1`, %group]")
    arguments = {
        "payloads": np.full((2, 64), -1, np.int32),
        "flags": zeros("i32", (2, 64)),
        "reports": zeros("i32", (3, 64 * 128)),
    }
    out = device.run(body, arguments, 64, 128, workgroup={"shared": "2xi32"})
    for reports in out["reports"]:
        assert set(numbers(reports)) - {0} == {42}


@on_each_api
def test_one_helper_serves_both_spaces(device):
    calls = """
        func.call @count(%cell) : (memref<1xi32>) -> ()
        %generic = memref.memory_space_cast %shared
            : memref<1xi32, #gpu.address_space<workgroup>> to memref<1xi32>
        func.call @count(%generic) : (memref<1xi32>) -> ()"""
    out = device.run(
        with_shared_cell("i32", calls),
        {"cell": zeros("i32"), "totals": zeros("i32", 4)},
        4,
        64,
        workgroup={"shared": "1xi32"},
        helpers=GENERIC_HELPER,
        types={"cell": "memref<1xi32>"},
    )
    assert out["cell"][0] == 256
    assert numbers(out["totals"]) == [64] * 4


@on_each_api
def test_private_cell(device):
    body = """
        memref.store `7 : i32`, %own[`0`]
        %old = gpuatomic.modify addi `1 : i32`, %own[`0`]
        %new = memref.load %own[`0`]
        memref.store %old, %seen[%i, `0`]
        memref.store %new, %seen[%i, `1`]"""
    out = device.run(body, {"seen": zeros("i32", (5, 2))}, block=5, private={"own": "1xi32"})
    assert numbers(out["seen"]) == [[7, 8]] * 5


@on_each_api
@pytest.mark.parametrize(
    ("element", "add", "threads", "flags"),
    [
        ("i32", "addi `1 : i32`", 1, ()),
        ("f32", "addf `1.0 : f32`", 256, ("--atomics", "add.f32.global")),
    ],
    ids=["one-thread", "native-in-global-only"],
)
def test_add_in_both_spaces(device, element, add, threads, flags):
    adds = f"""
        %0 = gpuatomic.modify {add}, %cell[`0`]
        %1 = gpuatomic.modify {add}, %shared[`0`]"""
    arguments = {"cell": zeros(element), "totals": zeros(element)}
    shared = {"shared": f"1x{element}"}
    out = device.run(
        with_shared_cell(element, adds), arguments, 1, threads, flags, workgroup=shared
    )
    assert out["cell"][0] == out["totals"][0] == threads


@on_each_api
@pytest.mark.parametrize("placement", ["device", "shared", "host"])
def test_each_kind_of_allocation_works_or_is_refused(device, placement):
    body = "%old = gpuatomic.modify addi `1 : i32`, %cell[`0`]"
    try:
        out = device.run(body, {"cell": zeros("i32")}, 8, 128, run_flags=["--placement", placement])
    except ToolError as error:
        assert placement != "device"
        assert error.status == 1
        assert "atomics" in error.stderr
        return
    assert out["cell"][0] == 1024

"""Counters that a workgroup draws from once, and updates that a load shows to be needless."""

import numpy as np
import pytest
from c_kernels import C_TYPES, to_llvm, write_c_kernel
from devices import IS_THOROUGH, assert_remarks, on_each_api, on_llvm, shadow
from kernels import array, write_kernel, zeros

TICKET = "one thread adds for the workgroup"
WOULD_FAIL = "A load first shows whether it would fail"
WOULD_CHANGE = "a load first shows whether it would change the cell"
GROUPS = 41
SEEDS = range(8 if IS_THOROUGH else 2)


def build_c(device, body, arguments):
    return device.compile(to_llvm(device, write_c_kernel(body, arguments)))


def check_two_queues(device, seed, build):
    """Each thread asks one of two counters for some places, perhaps none, or returns early."""
    random = np.random.default_rng(seed)
    block, element = [(61, "i32"), (128, "i64")][seed % 2]
    sides, amounts = random.integers(0, 3, (2, GROUPS, block), np.int32)
    # Whole workgroups draw nothing, or only zeros.
    sides[::7], amounts[::5] = 2, 0
    arguments = {
        "counters": array(element, [5, -(2**31) + 9]),
        "tickets": zeros(element, sides.size),
        "sides": sides.ravel(),
        "amounts": array(element, amounts.ravel()),
    }
    sides, amounts = arguments["sides"], arguments["amounts"]
    starts = arguments["counters"]
    totals = starts + array(element, [amounts[sides == side].sum() for side in (0, 1)])
    arguments = shadow(arguments, ["counters"])
    bundle = build(arguments, element)
    assert_remarks(bundle, TICKET)
    outcome = device.check(
        bundle, arguments, [GROUPS], [block], {"counters": totals}, read=["tickets"]
    )
    assert outcome.variant == "test"
    tickets = outcome.outputs[1]
    assert not tickets[sides == 2].any()
    for side in (0, 1):
        # In the order of their tickets, each thread starts where the one before it ended.
        got, asked = tickets[sides == side], amounts[sides == side]
        order = np.lexsort((asked, got))
        assert np.array_equal(got[order], starts[side] + asked[order].cumsum() - asked[order])


@on_llvm("intel-by-4", "pocl", is_wide=True)
@pytest.mark.parametrize("seed", SEEDS)
def test_tickets(device, seed):
    def build(arguments, element):
        body = f"""
            if (sides[i] == 2)
              return;
            {C_TYPES[element]} amount = amounts[i];
            if (sides[i] == 0)
              tickets[i] = ATOMIC(add, counters, amount);
            else
              tickets[i] = ATOMIC(sub, counters + 1, -amount);"""
        return build_c(device, body, arguments)

    check_two_queues(device, seed, build)


@on_each_api
@pytest.mark.parametrize("seed", SEEDS)
def test_tickets_from_mlir(device, seed):
    body = """
        %side = memref.load %sides[%i]
        %stays = arith.cmpi ne, %side, `2 : i32` : i32
        scf.if %stays {
          %amount = memref.load %amounts[%i]
          %left = arith.cmpi eq, %side, `0 : i32` : i32
          %ticket = scf.if %left -> TYPE {
            %0 = gpuatomic.modify addi %amount, %counters[`0`]
            scf.yield %0 : TYPE
          } else {
            %1 = gpuatomic.modify addi %amount, %counters[`1`]
            scf.yield %1 : TYPE
          }
          memref.store %ticket, %tickets[%i]
        }"""

    def build(arguments, element):
        return device.compile(write_kernel(body.replace("TYPE", element), arguments))

    check_two_queues(device, seed, build)


@on_llvm("intel-by-4")
def test_no_ticket_in_a_kernel_with_barriers_of_its_own(device):
    body = """
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (i % 3)
          seen[ATOMIC(add, counter, 1)] = 1;"""
    arguments = {"counter": zeros("i32"), "seen": zeros("i32", 128)}
    bundle = build_c(device, body, arguments)
    assert_remarks(bundle, absent=[TICKET])
    expected = {"counter": array("i32", 128), "seen": arguments["seen"] + 1}
    device.check(bundle, arguments, [3], [64], expected)


def loads_are_cheap(device):
    return device.name not in ("intel-as-iris-xe", "level-zero-gpu")


def check_claims(device, build):
    """Each free cell that some thread asks for has one winner, and the others have none."""
    keys = np.random.default_rng(0).integers(0, 900, GROUPS * 61, np.int32)
    cells = np.where(np.arange(1000) % 3, -1, 7).astype(np.int32)
    wins = (np.isin(np.arange(1000), keys) & (cells == -1)).astype(np.int32)
    arguments = {"cells": cells, "wins": wins * 0, "keys": keys}
    bundle = build(arguments)
    assert_remarks(bundle, *[WOULD_FAIL] * loads_are_cheap(device))
    expected = {"cells": np.where(wins, np.int32(1), cells), "wins": wins}
    device.check(bundle, arguments, [GROUPS], [61], expected)


@on_llvm("intel-by-4")
def test_claim_reads_first(device):
    body = """
        int seen = -1;
        if (__scoped_atomic_compare_exchange_n(cells + keys[i], &seen, 1, 0, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE))
          ATOMIC(add, wins + keys[i], 1);
        else if (seen == -1)
          ATOMIC(add, wins + keys[i], 100);"""
    check_claims(device, lambda arguments: build_c(device, body, arguments))


@on_each_api
def test_claim_reads_first_from_mlir(device):
    body = """
        %key = memref.load %keys[%i]
        %cell = arith.index_cast %key : i32 to index
        %seen, %won = gpuatomic.compare_exchange `-1 : i32`, `1 : i32`, %cells[%cell]
        scf.if %won {
          %0 = gpuatomic.modify addi `1 : i32`, %wins[%cell]
        }"""
    check_claims(device, lambda arguments: device.compile(write_kernel(body, arguments)))


@on_each_api
@pytest.mark.parametrize(("kind", "element"), [("maxnumf", "f32"), ("minu", "i64"), ("ori", "i32")])
def test_update_reads_first(device, kind, element):
    """A cell's threads bring one operand, so one sees the first value, and the rest the last."""
    body = """
        %key = memref.load %keys[%i]
        %cell = arith.index_cast %key : i32 to index
        %v = memref.load %operands[%cell]
        %old = gpuatomic.modify KIND %v, %cells[%cell]
        memref.store %old, %olds[%i]"""
    specials = [np.nan, -0.0, -2, -np.inf, 1] if element == "f32" else [0, -1, 5, 6, 2**30]
    cells, operands = (array(element, part.ravel()) for part in np.meshgrid(specials, specials))
    if kind == "maxnumf":
        final = np.fmax(cells, operands)
    else:
        unsigned = (part.view(f"u{part.itemsize}") for part in (cells, operands))
        final = (np.minimum if kind == "minu" else np.bitwise_or)(*unsigned).view(cells.dtype)
    keys = np.random.default_rng(0).integers(0, cells.size, GROUPS * 61, np.int32)
    arguments = {"cells": cells, "olds": zeros(element, keys.size)}
    arguments |= {"keys": keys, "operands": operands}
    bundle = device.compile(write_kernel(body.replace("KIND", kind), arguments))
    assert_remarks(bundle, *[WOULD_CHANGE] * loads_are_cheap(device))
    outcome = device.check(bundle, arguments, [GROUPS], [61], {"cells": final}, read=["olds"])
    olds, first, last = (a.view(f"u{a.itemsize}") for a in (outcome.outputs[1], cells, final))
    for cell in range(cells.size):
        seen = olds[keys == cell]
        assert sorted(seen) == sorted([first[cell], *[last[cell]] * (seen.size - 1)])

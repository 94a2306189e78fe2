"""Atomics on i1, whose cells are bytes that hold 0 or 1."""

import operator
from functools import reduce

import numpy as np
from devices import on_each_api
from kernels import array, zeros

# As a signed number, true is -1.
KINDS = {
    **dict.fromkeys(["ori", "maxu", "mins"], operator.or_),
    **dict.fromkeys(["andi", "muli", "minu", "maxs"], operator.and_),
    **dict.fromkeys(["xori", "addi", "subi"], operator.xor),
    "subu_sat": lambda cell, v: cell and not v,
}


@on_each_api
def test_every_kind_that_commutes(device):
    rng = np.random.default_rng(0)
    cells, values = rng.random((len(KINDS), 101)) < 0.5, rng.random(256) < 0.5
    body = "%k = arith.remui %i, `101` : index\n%v = memref.load %values[%i]\n"
    for row, kind in enumerate(KINDS):
        body += f"%{row} = gpuatomic.modify {kind} %v, %cells[`{row}`, %k]\n"
    out = device.run(body, {"cells": cells, "values": values}, 4, 64)
    expected = [
        [reduce(combine, values[k::101].tolist(), bool(first[k])) for k in range(101)]
        for combine, first in zip(KINDS.values(), cells, strict=True)
    ]
    assert out["cells"].view(np.uint8).tolist() == expected


@on_each_api
def test_one_thread_claims_each_flag(device):
    body = """%k = arith.remui %i, `5` : index
        %was = memref.atomic_rmw assign `1 : i1`, %flags[`0`, %k] : (i1, memref<?x?xi1>) -> i1
        %old, %won = gpuatomic.compare_exchange `0 : i1`, `1 : i1`, %flags[`1`, %k]
        %now = gpuatomic.load %flags[`1`, %k] order(acquire)
        gpuatomic.store %now, %flags[`2`, %k]
        memref.store %was, %olds[`0`, %i]
        memref.store %won, %olds[`1`, %i]"""
    out = device.run(body, {"flags": zeros("i1", (3, 5)), "olds": zeros("i1", (2, 200))}, 4, 50)
    assert np.array_equal(out["flags"].view(np.uint8), array("i8", np.ones((3, 5))))
    assert out["olds"].reshape(2, 40, 5).sum(axis=1).tolist() == [[39] * 5, [1] * 5]

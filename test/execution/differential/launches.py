"""Kernels that need a launch of their own, for ops that upstream cannot run on a CPU."""

from typing import NamedTuple

import numpy as np
from kernels import write_kernel

GRID, BLOCK = [2, 3, 2], [4, 2, 3]


class Launch(NamedTuple):
    body: str
    arguments: dict
    grid: list
    block: list
    expected: dict
    apis: str = "All"
    printed: tuple = ()

    @property
    def source(self):
        return write_kernel(self.body, self.arguments)


def store_ids(formulas, apis):
    """A formula takes the global id, the block's size and the grid's size along one axis."""
    shape = np.multiply(GRID, BLOCK)
    body, expected = "%x = gpu.global_id x\n%y = gpu.global_id y\n%z = gpu.global_id z", []
    for op, formula in formulas.items():
        for axis, ids, block, grid in zip("xyz", np.indices(shape), BLOCK, GRID, strict=True):
            values = np.broadcast_to(formula(ids, block, grid), shape)
            # The bound of a size is the largest size, and that of an id is one past the largest.
            for bound in "", f"upper_bound {values.max() + ('dim' not in op)}":
                k = len(expected)
                body += f"""
                %id{k} = gpu.{op} {axis} {bound}
                %word{k} = arith.index_cast %id{k} : index to i64
                memref.store %word{k}, %out[`{k}`, %x, %y, %z]"""
                expected.append(values)
    expected = np.array(expected, np.int64)
    return Launch(body, {"out": expected * 0 - 1}, GRID, BLOCK, {"out": expected}, apis)


IDS = {
    "global_id": lambda ids, block, grid: ids,
    "thread_id": lambda ids, block, grid: ids % block,
    "block_id": lambda ids, block, grid: ids // block,
    "block_dim": lambda ids, block, grid: block,
    "grid_dim": lambda ids, block, grid: grid,
}
# A launch that asks for no clusters has one block in each.
CLUSTER_IDS = {
    "cluster_id": IDS["block_id"],
    "cluster_dim": IDS["grid_dim"],
    "cluster_block_id": lambda ids, block, grid: 0,
    "cluster_dim_blocks": lambda ids, block, grid: 1,
}


def print_values():
    body = r"""
        %small = memref.load %integers[%i]
        %wide = arith.extsi %small : i32 to i64
        %large = arith.muli %wide, `10000000000 : i64` : i64
        %real = arith.sitofp %small : i32 to f32
        %part = arith.mulf %real, `0.25 : f32` : f32
        gpu.printf "<%d %x %ld %.2f 100%%>\n", %small, %small, %large, %part : i32, i32, i64, f32
        scf.if %is_first {
          gpu.printf "<no values>\n"
        }"""
    integers = [-7, 0, 42]
    lines = [f"<{n} {n % 2**32:x} {n * 10**10} {n / 4:.2f} 100%>" for n in integers]
    arguments = {"integers": np.array(integers, np.int32)}
    return Launch(body, arguments, [1], [3], {}, "NotVulkan", (*lines, "<no values>"))


LAUNCHES = {
    "ids": store_ids(IDS, "All"),
    "printf": print_values(),
    "clusters": store_ids(CLUSTER_IDS, "PTX"),
}

"""The launches of `ExactSum`. Each takes the slot `planes`, of the shape (planes, cells)."""

import math

from ._launches import Planner
from ._layouts import Layout, Shape, merge_axes, spread_index
from ._limbs import Addition, Carrying, Rounding
from ._plans import check_index_type, check_values

_Raw = tuple[str, Shape, Shape]


def plan_addition(
    planner: Planner, type: str, shape: Shape, raw_index: _Raw, raw_values: _Raw
) -> None:
    """Slots: `index` and `values`."""
    index, values = planner.argument("index", raw_index), planner.argument("values", raw_values)
    check_index_type(index.type)
    check_values("values", values.type, type)
    index = spread_index(index, shape, 0)
    values = values.broadcast("values", index.shape)
    if threads := math.prod(index.shape):
        (index, values), _ = merge_axes([index, values], 0)
        grid, block = planner.cover(threads)
        kernel = Addition(type, index.type, values.type, len(index.shape), grid[1] > 1)
        rows = planner.constant(shape[0], "i64").slot
        views: list[tuple[str, Layout | None]] = [("planes", None), ("index", index)]
        views += [("values", values), (rows, None), ("stray", None)]
        planner.add(kernel, grid, block, views)


def plan_carrying(planner: Planner, type: str, cells: int, merges: bool) -> None:
    """Slots: the flag `overflow`, and `other` if it merges."""
    if cells:
        grid, block = planner.cover(cells)
        slots = ["planes", "overflow"] + ["other"] * merges
        planner.add(Carrying(type, merges, grid[1] > 1), grid, block, [(s, None) for s in slots])


def plan_rounding(planner: Planner, type: str, size: int) -> None:
    """Slots: `out`, which is dense."""
    if size:
        grid, block = planner.cover(size)
        views = [("planes", None), ("out", Layout.dense(type, (size,)))]
        planner.add(Rounding(type, grid[1] > 1), grid, block, views)

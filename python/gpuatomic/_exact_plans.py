"""The launches of `ExactSum`. Each takes the slot `planes`, of the shape (planes, cells)."""

import math

from ._launches import PlanBuilder
from ._layouts import Layout, Shape, merge_axes, spread_index
from ._limbs import Addition, Carrying, Rounding
from ._plans import check_index_type, check_values

_Raw = tuple[str, Shape, Shape]


def plan_addition(
    builder: PlanBuilder, type: str, shape: Shape, raw_index: _Raw, raw_values: _Raw
) -> None:
    """Slots: `index` and `values`."""
    index, values = builder.argument("index", raw_index), builder.argument("values", raw_values)
    check_index_type(index.type)
    check_values("values", values.type, type)
    index = spread_index(index, shape, 0)
    values = values.broadcast("values", index.shape)
    if threads := math.prod(index.shape):
        (index, values), _ = merge_axes([index, values], 0)
        grid, block = builder.cover(threads)
        kernel = Addition(type, index.type, values.type, len(index.shape), grid[1] > 1)
        rows = builder.constant(shape[0], "i64").slot
        views: list[tuple[str, Layout | None]] = [("planes", None), ("index", index)]
        views += [("values", values), (rows, None), ("stray", None)]
        builder.add(kernel, grid, block, views)


def plan_carrying(builder: PlanBuilder, type: str, cells: int, merges: bool) -> None:
    """Slots: the flag `overflow`, and `other` if it merges."""
    if cells:
        grid, block = builder.cover(cells)
        slots = ["planes", "overflow"] + ["other"] * merges
        builder.add(Carrying(type, merges, grid[1] > 1), grid, block, [(s, None) for s in slots])


def plan_rounding(builder: PlanBuilder, type: str, size: int) -> None:
    """Slots: `out`, which is dense."""
    if size:
        grid, block = builder.cover(size)
        views = [("planes", None), ("out", Layout.dense(type, (size,)))]
        builder.add(Rounding(type, grid[1] > 1), grid, block, views)

"""The launches that make up each ready-made operation, and the checks of its types and shapes.

Each function takes layouts as `Argument.layout` gives them, and names the slots that it reads.
"""

import math

import numpy as np

from ._binning import Binning
from ._grouping_plan import (
    can_group,
    can_sort,
    find_rows,
    grouping_pays,
    plan_grouping,
    plan_sorted_sum,
    sorting_pays,
)
from ._launches import PlanBuilder, Use
from ._layouts import Layout, Shape, find_axis, replace, spread_index
from ._types import can_widen, get_dtype, get_width, is_integer

_Raw = tuple[str, Shape, Shape]
_LEAST_KEYS_FOR_EXTREMES = 1 << 23


def _get_identity(reduce: str, type: str) -> float:
    if reduce in ("sum", "prod"):
        return int(reduce == "prod")
    if type == "i1":
        return int(reduce == "min")
    if is_integer(type):
        limits = np.iinfo(get_dtype(type))
        return limits.max if reduce == "min" else limits.min
    return math.inf if reduce == "min" else -math.inf


def get_counter_type(count: int) -> str:
    """32-bit counters are faster, and every device has them."""
    return "i32" if count < 1 << 31 else "i64"


def check_index_type(type: str) -> None:
    if not is_integer(type) or type == "i1":
        raise TypeError(f"the index must hold integers, not {type}")


def _check_reduction(reduce: str, type: str, reproducible: bool) -> None:
    is_complex = type.startswith("complex")
    if (
        (type == "i1" and reduce in ("mean", "count"))
        or (reduce == "count" and not is_integer(type))
        or (is_complex and reduce != "sum")
    ):
        raise TypeError(f"there is no '{reduce}' of {type}")
    if reproducible and reduce == "prod" and not is_integer(type):
        raise ValueError("a product of floats cannot be made reproducible")


def check_values(name: str, type: str, out_type: str) -> None:
    if not can_widen(type, out_type):
        raise TypeError(f"the {name} are {type}, but the output is {out_type}")


def _drop_repeats(index: Layout, dim: int) -> Layout:
    """Leaves one of the elements that a broadcast index repeats."""
    extents = enumerate(zip(index.shape, index.strides, strict=True))
    shape = tuple(n if axis == dim or stride else min(n, 1) for axis, (n, stride) in extents)
    return index._replace(shape=shape)


def _count(builder: PlanBuilder, out: Layout, index: Layout, dim: int) -> Use:
    """Counts the updates of each cell, once for all the cells that share their indices."""
    extents = zip(out.shape, out.strides, strict=True)
    if all(out.shape) and any(n > 1 and not stride for n, stride in extents):
        raise ValueError("the output is a broadcast view, whose elements share their memory")
    index = _drop_repeats(index, dim)
    shape = replace(index.shape, dim, out.shape[dim])
    counts = builder.temporary("counts", get_counter_type(index.shape[dim]), shape)
    builder.fill("counts", 0)
    builder.run("count", dim, out=Use("counts", counts), index=Use("index", index))
    return Use("counts", counts.broadcast("counts", out.shape))


def _check_range(builder: PlanBuilder, out: Layout, index: Layout, dim: int) -> None:
    """Of many keys only the extremes are checked, since a reduction reads them fastest."""
    keys = _drop_repeats(index, dim)
    if math.prod(keys.shape) < _LEAST_KEYS_FOR_EXTREMES or 0 in out.shape:
        limit = out._replace(shape=replace(keys.shape, dim, out.shape[dim]))
        builder.run("check", dim, out=Use("out", limit), index=Use("index", keys))
        return
    type = get_extreme_type(keys.type)
    for slot in ("low", "high"):
        builder.temporary(slot, type, ())
    _find_extremes(builder, "index", keys)
    for slot in ("low", "high"):
        extreme = Use(slot, Layout.dense(type, (1,)))
        builder.run("check", 0, out=Use("out", out.select([dim])), index=extreme)


def plan_scatter(
    builder: PlanBuilder,
    reduce: str,
    dim: int,
    include_self: bool,
    reproducible: bool,
    raw_out: _Raw,
    raw_index: _Raw,
    raw_values: _Raw | str | None,
    may_sort: bool = False,
) -> None:
    """Slots: `out`, `index`, and `values` unless it counts. A scalar is given as its type.

    `may_sort` says that temporaries cost little, and that the output and the values start on a
    whole vector.
    """
    out, index = builder.argument("out", raw_out), builder.argument("index", raw_index)
    dim, include_self = find_axis(dim, len(out.shape)), bool(include_self)
    check_index_type(index.type)
    _check_reduction(reduce, out.type, reproducible)
    if raw_values is None and len(out.shape) != 1:
        raise ValueError(f"the output cannot have {len(out.shape)} dimensions")
    index = spread_index(index, out.shape, dim)
    cells, keys = Use("out", out), Use("index", index)
    if raw_values is None:
        builder.run("count", dim, out=cells, index=keys)
        return
    if isinstance(raw_values, str):
        values = builder.scalar("values", raw_values)
    else:
        given = builder.argument("values", raw_values)
        check_values("values", given.type, out.type)
        values = Use("values", given.broadcast("values", index.shape))

    action = "sum" if reduce == "mean" else reduce
    is_exact = reproducible and action == "sum" and not is_integer(out.type)
    rows = find_rows(out, index, values.layout, dim) if action == "sum" and values.layout else None
    may_sort = may_sort and not is_exact
    if may_sort and rows and can_sort(rows) and sorting_pays(rows, builder.cache_bytes):
        plan_sorted_sum(builder, rows, reduce == "mean", include_self)
        return
    rows = rows if is_exact and rows and can_group(rows) and grouping_pays(rows) else None
    if reduce == "mean" or not include_self:
        counts = _count(builder, out, index, dim)
    elif is_exact and not rows:
        _check_range(builder, out, index, dim)
    if not include_self:
        identity = builder.constant(_get_identity(action, out.type), out.type)
        builder.run("reset", out=cells, counts=counts, values=identity)
    if rows:
        plan_grouping(builder, rows)
    else:
        builder.run(action, dim, is_exact, out=cells, index=keys, values=values)
    if reduce == "mean":
        builder.run(
            "divide", out=cells, counts=counts, own=builder.constant(int(include_self), "i64")
        )


def plan_search(
    builder: PlanBuilder,
    reduce: str,
    dim: int,
    is_new: bool,
    raw_out: _Raw,
    raw_index: _Raw,
    raw_values: _Raw,
) -> None:
    """Slots: those of a scatter, and `positions`. An output that `is_new` is not yet filled."""
    out = builder.argument("out", raw_out)
    if raw_values[0] != out.type:
        raise TypeError(f"the values are {raw_values[0]}, but the output is {out.type}")
    _check_reduction(reduce, out.type, False)
    if is_new:
        builder.fill("out", 0)
    plan_scatter(builder, reduce, dim, not is_new, False, raw_out, raw_index, raw_values)

    index = spread_index(Layout(*raw_index), out.shape, dim)
    positions = builder.argument("positions", Layout.dense("i64", out.shape))
    builder.fill("positions", index.shape[dim])
    builder.run(
        "locate",
        dim,
        out=Use("positions", positions),
        best=Use("out", out),
        index=Use("index", index),
        values=Use("values", Layout(*raw_values).broadcast("values", index.shape)),
    )


def plan_zeros(builder: PlanBuilder, raw_out: _Raw) -> None:
    """Slots: `out`."""
    builder.argument("out", raw_out)
    builder.fill("out", 0)


def plan_copy(builder: PlanBuilder, raw_out: _Raw, raw_values: _Raw) -> None:
    """Slots: `out` and `values`."""
    out, values = builder.argument("out", raw_out), builder.argument("values", raw_values)
    builder.run("copy", out=Use("out", out), values=Use("values", values))


def get_extreme_type(type: str) -> str:
    """The narrowest type that holds `type` and has atomics on every device."""
    if get_width(type) >= 32:
        return type
    return "i32" if is_integer(type) else "f32"


def _find_extremes(builder: PlanBuilder, source: str, values: Layout) -> None:
    type, uses = get_extreme_type(values.type), {}
    for slot, reduce in (("low", "min"), ("high", "max")):
        cell = builder.argument(slot, Layout.dense(type, ()))
        builder.fill(slot, _get_identity(reduce, type))
        uses[slot] = Use(slot, cell.broadcast(slot, values.shape))
    builder.run("extremes", None, False, values=Use(source, values), **uses)


def plan_extremes(builder: PlanBuilder, raw_values: _Raw) -> None:
    """Slots: `values`, and the single cells `low` and `high`."""
    _find_extremes(builder, "values", builder.argument("values", raw_values))


def plan_binning(
    builder: PlanBuilder,
    reproducible: bool,
    raw_out: _Raw,
    raw_weights: _Raw | None,
    *axes: tuple[_Raw, str],
) -> None:
    """Slots: `out`, any `weights`, and `pointsN` and `edgesN`, described by `axes`."""
    out, shape = builder.argument("out", raw_out), axes[0][0][1]
    views: list[tuple[str, Layout | None]] = [
        ("out", Layout.dense(out.type, (math.prod(out.shape),)))
    ]
    for axis, (points, _) in enumerate(axes):
        if len(points[1]) != 1 or points[1] != shape:
            raise ValueError("the coordinates must be arrays of one dimension and one length")
        views += [(f"points{axis}", None), (f"edges{axis}", None)]
    weight_type = None
    if raw_weights:
        weights = builder.argument("weights", raw_weights)
        if weights.shape != shape:
            raise ValueError(f"the weights must have the shape {shape}, not {weights.shape}")
        check_values("weights", weights.type, out.type)
        weight_type = weights.type
        views.append(("weights", None))
    if shape[0]:
        grid, block = builder.cover(shape[0])
        types = tuple((points[0], edge_type) for points, edge_type in axes)
        is_exact = reproducible and not is_integer(out.type)
        builder.add(
            Binning(out.type, types, weight_type, is_exact, grid[1] > 1), grid, block, views
        )

"""When an exact scatter sorts its rows by key, and the launches that do it."""

from typing import NamedTuple

from ._floats import FRACTION_BITS
from ._grouping import TOTALS, GroupingStep
from ._kernels import Operand
from ._launches import PlanBuilder
from ._layouts import Layout, merge_axes
from ._register_sum import MOST_ADDENDS

# The sort has a cost for each row and each launch, which these many elements share.
_LEAST_WIDTH = 16
_LEAST_ELEMENTS = 1 << 16
_MOST_HOT_THREADS = 1 << 19


class Rows(NamedTuple):
    """A scatter as `out[index[i], :] += values[i, :]`."""

    out: Layout
    keys: Layout
    values: Layout


def find_rows(out: Layout, index: Layout, values: Layout, dim: int) -> Rows | None:
    """Gives None if the scatter has no such form."""
    (out, index, values), merged_dim = merge_axes([out, index, values], dim)
    if len(out.shape) != 2 or merged_dim != 0 or index.strides[1] != 0:
        return None
    return Rows(out, index.select([0]), values)


def can_group(rows: Rows) -> bool:
    """Each cell is written with a plain store, and each row is numbered by an i32."""
    (inner, size), (outer, _) = sorted(zip(map(abs, rows.out.strides), rows.out.shape, strict=True))
    has_own_cells = inner > 0 and outer >= inner * size
    return has_own_cells and rows.out.type in FRACTION_BITS and rows.keys.shape[0] < 1 << 31


def grouping_pays(rows: Rows) -> bool:
    """With few keys most are hot, and their sums are atomic after all."""
    count, width = rows.values.shape
    is_large = width >= _LEAST_WIDTH and count * width >= _LEAST_ELEMENTS
    return is_large and count <= MOST_ADDENDS * rows.out.shape[0]


def plan_grouping(builder: PlanBuilder, rows: Rows) -> None:
    """Slots: `out`, `index` and `values`."""
    (keys, width), count = rows.out.shape, rows.keys.shape[0]
    hot_keys = max(count // (MOST_ADDENDS + 1), 1)
    layouts = {"out": rows.out, "index": rows.keys, "values": rows.values}
    sizes = {"counts": keys, "starts": keys, "ranks": count, "order": count, "totals": TOTALS}
    for slot, size in sizes.items():
        layouts[slot] = builder.temporary(slot, "i32", (size,))
    layouts["hot_keys"] = builder.temporary("hot_keys", "i64", (hot_keys,))
    layouts["hot"] = builder.temporary("hot", rows.out.type, (hot_keys, width))
    layouts["stray"] = builder.argument("stray", Layout.dense("i32", (1,)))

    def run(action: str, threads: int, *slots: str) -> None:
        grid, block = builder.cover(threads)
        operands = tuple(Operand.whole(slot, layouts[slot]) for slot in slots)
        step = GroupingStep(action, operands, grid[1] > 1)
        builder.add(step, grid, block, [(slot, layouts[slot]) for slot in slots])

    builder.fill("counts", 0)
    builder.fill("totals", 0)
    run("rank", count, "index", "counts", "ranks", "stray")
    run("reserve", keys, "counts", "totals", "starts", "hot_keys")
    run("sort", count, "index", "counts", "starts", "ranks", "totals", "order")
    # The one launch that needs scratch memory, and so may be refused, precedes any write to `out`.
    run("load_hot", hot_keys * width, "out", "hot", "hot_keys", "totals")
    threads = min(count * width, _MOST_HOT_THREADS)
    run("add_hot", threads, "hot", "index", "values", "starts", "order", "totals")
    run("store_hot", hot_keys * width, "out", "hot", "hot_keys", "totals")
    run("add_groups", keys * width, "out", "values", "counts", "starts", "order")

"""When a scatter sorts its rows by key, and the launches that do it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ._floats import FRACTION_BITS
from ._grouping import TOTALS, GroupingStep
from ._kernels import Operand
from ._launches import PlanBuilder, Recipe
from ._layouts import Layout, merge_axes
from ._register_sum import MOST_ADDENDS
from ._sorted_sum import ROWS_PER_THREAD, VECTOR_BYTES, SortedStep
from ._types import get_width

# The sort has a cost for each row and each launch, which these many elements share.
_LEAST_WIDTH = 16
_LEAST_ELEMENTS = 1 << 16
_MOST_HOT_THREADS = 1 << 19
# Atomics on an output in the cache cost less than a sort. So do those of short rows, and those of
# keys that seldom repeat.
_LEAST_ROW_BYTES = 128
_LEAST_ROWS_PER_KEY = 4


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


def can_sort(rows: Rows) -> bool:
    """Whether the rows are whole vectors of floats, given that both arrays start on one."""
    out, keys, values = rows
    return (
        out.type == values.type
        and out.type in FRACTION_BITS
        and out.shape[1] * get_width(out.type) % (8 * VECTOR_BYTES) == 0
        and out.is_dense
        and values.is_dense
        and keys.shape[0] < 1 << 31
    )


def sorting_pays(rows: Rows, cache_bytes: int) -> bool:
    keys, width = rows.out.shape
    row_bytes = width * get_width(rows.out.type) // 8
    return (
        0 < cache_bytes < keys * row_bytes
        and row_bytes >= _LEAST_ROW_BYTES
        and rows.keys.shape[0] >= _LEAST_ROWS_PER_KEY * keys
    )


class _Sort:
    """The arrays of a counting sort, and its launches up to the ranks."""

    def __init__(self, builder: PlanBuilder, rows: Rows) -> None:
        self._builder = builder
        keys, count = rows.out.shape[0], rows.keys.shape[0]
        self.layouts = {"out": rows.out, "index": rows.keys, "values": rows.values}
        sizes = {"counts": keys, "starts": keys, "ranks": count, "order": count, "totals": TOTALS}
        for slot, size in sizes.items():
            self.layouts[slot] = builder.temporary(slot, "i32", (size,))
        self.layouts["stray"] = builder.argument("stray", Layout.dense("i32", (1,)))
        builder.fill("counts", 0)
        builder.fill("totals", 0)
        self.run(GroupingStep, "rank", count, "index", "counts", "ranks", "stray")

    def run(self, step: Callable[..., Recipe], action: str, threads: int, *slots: str) -> None:
        grid, block = self._builder.cover(threads)
        views: list[tuple[str, Layout | None]] = [(slot, self.layouts[slot]) for slot in slots]
        operands = tuple(Operand.whole(slot, self.layouts[slot]) for slot in slots)
        self._builder.add(step(action, operands, grid[1] > 1), grid, block, views)


def plan_sorted_sum(builder: PlanBuilder, rows: Rows, is_mean: bool, include_self: bool) -> None:
    """Slots: `out`, `index` and `values`."""
    (keys, width), count = rows.out.shape, rows.keys.shape[0]
    vectors = width * get_width(rows.out.type) // (8 * VECTOR_BYTES)
    sort = _Sort(builder, rows)
    sort.run(SortedStep, "reserve", keys, "counts", "totals", "starts")
    sort.run(SortedStep, "sort", count, "index", "starts", "ranks", "order")
    run = partial(sort.run, partial(SortedStep, own_share=int(include_self) if is_mean else None))
    if is_mean or not include_self:
        run("prepare", keys * vectors, "out", "counts")
    threads = -(-count // ROWS_PER_THREAD) * vectors
    run("add_runs", threads, "out", "index", "values", "counts", "order", "totals")


def plan_grouping(builder: PlanBuilder, rows: Rows) -> None:
    """The same for an exact sum."""
    (keys, width), count = rows.out.shape, rows.keys.shape[0]
    hot_keys = max(count // (MOST_ADDENDS + 1), 1)
    sort = _Sort(builder, rows)
    sort.layouts["hot_keys"] = builder.temporary("hot_keys", "i64", (hot_keys,))
    sort.layouts["hot"] = builder.temporary("hot", rows.out.type, (hot_keys, width))
    run = partial(sort.run, GroupingStep)
    run("reserve", keys, "counts", "totals", "starts", "hot_keys")
    run("sort", count, "index", "counts", "starts", "ranks", "totals", "order")
    # The one launch that needs scratch memory, and so may be refused, precedes any write to `out`.
    run("load_hot", hot_keys * width, "out", "hot", "hot_keys", "totals")
    threads = min(count * width, _MOST_HOT_THREADS)
    run("add_hot", threads, "hot", "index", "values", "starts", "order", "totals")
    run("store_hot", hot_keys * width, "out", "hot", "hot_keys", "totals")
    run("add_groups", keys * width, "out", "values", "counts", "starts", "order")

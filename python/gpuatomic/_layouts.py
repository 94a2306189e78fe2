"""Shapes and strides: broadcasting, and merging axes so that few kernels serve every rank."""

import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

Shape = tuple[int, ...]


class Layout(NamedTuple):
    """What `Argument.layout` gives. Strides count elements."""

    type: str
    shape: Shape
    strides: Shape

    @classmethod
    def dense(cls, type: str, shape: Shape) -> "Layout":
        strides = [1] * len(shape)
        for axis in reversed(range(1, len(shape))):
            strides[axis - 1] = strides[axis] * max(shape[axis], 1)
        return cls(type, shape, tuple(strides))

    @property
    def is_dense(self) -> bool:
        wanted = self.dense(self.type, self.shape).strides
        return all(n <= 1 or a == b for n, a, b in zip(*self[1:], wanted, strict=True))

    def select(self, axes: Sequence[int]) -> "Layout":
        shape, strides = (tuple(extents[axis] for axis in axes) for extents in self[1:])
        return Layout(self.type, shape, strides)

    def broadcast(self, name: str, shape: Shape) -> "Layout":
        """Follows NumPy's rules."""
        missing = len(shape) - len(self.shape)
        own, strides = (1,) * missing + self.shape, (0,) * missing + self.strides
        if missing < 0 or any(a not in (1, b) for a, b in zip(own, shape, strict=True)):
            raise ValueError(f"the {name} must broadcast to the shape {shape}, not {self.shape}")
        kept = (stride * (a == b) for stride, a, b in zip(strides, own, shape, strict=True))
        return Layout(self.type, shape, tuple(kept))


def replace(shape: Shape, axis: int, size: int) -> Shape:
    return (*shape[:axis], size, *shape[axis + 1 :])


def find_axis(dim: int, rank: int) -> int:
    if not -rank <= operator.index(dim) < rank:
        raise ValueError(f"there is no dim {dim} among {rank} dimensions")
    return operator.index(dim) % rank


def align_index(index: Shape, rank: int, dim: int) -> tuple[int, int]:
    """Gives how many axes an index lacks at the front and at the back, as in torch_scatter."""
    if len(index) == 1:
        return dim, rank - dim - 1
    if not dim < len(index) <= rank:
        most = f", or from {max(dim + 1, 2)} to {rank}" if rank > 1 else ""
        raise ValueError(f"the index must have one dimension{most}, not {len(index)}")
    return 0, rank - len(index)


def spread_index(index: Layout, out: Shape, dim: int) -> Layout:
    """Gives the index one element for each update of `out`."""
    before, after = align_index(index.shape, len(out), dim)
    shape = (1,) * before + index.shape + (1,) * after
    padded = Layout(index.type, shape, (0,) * before + index.strides + (0,) * after)
    return padded.broadcast("index", replace(out, dim, shape[dim]))


def merge_axes(layouts: Sequence[Layout], dim: int | None) -> tuple[list[Layout], int | None]:
    """Drops the axes of size 1, and joins neighbours that every layout walks as one.

    The layouts have one shape, except along `dim`, which stays. Gives them and the new `dim`.
    """
    shape = layouts[0].shape
    groups: list[list[int]] = []
    for axis, size in enumerate(shape):
        if size == 1 and axis != dim:
            continue
        last = groups[-1][-1] if groups else None
        if (
            last is not None
            and dim not in (last, axis)
            and all(layout.strides[last] == layout.strides[axis] * size for layout in layouts)
        ):
            groups[-1].append(axis)
        else:
            groups.append([axis])
    if not groups:
        return [Layout(layout.type, (1,), (1,)) for layout in layouts], None
    merged = [
        Layout(
            layout.type,
            tuple(math.prod(layout.shape[axis] for axis in group) for group in groups),
            tuple(layout.strides[group[-1]] for group in groups),
        )
        for layout in layouts
    ]
    return merged, None if dim is None else groups.index([dim])

"""How `torch.vmap` runs `torch.ops.gpuatomic`: the batch becomes one more leading dimension."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._layouts import align_index, find_axis
from ._torch_ops import get_bincount_dtype, library, ops

_Axes = Sequence[Any]
"""Where each argument has its batch, or None."""


def _lead(info: Any, tensor: Tensor, axis: int | None) -> Tensor:
    return (
        tensor.expand(info.batch_size, *tensor.shape) if axis is None else tensor.movedim(axis, 0)
    )


def _lead_index(index: Tensor, axis: int | None, rank: int, dim: int) -> Tensor:
    """`rank` and `dim` are those of one item of the batch."""
    index = index.unsqueeze(0) if axis is None else index.movedim(axis, 0)
    before, _ = align_index(index.shape[1:], rank, dim)
    return index[(slice(None), *[None] * before)]


def _lead_scatter(
    info: Any,
    axes: _Axes,
    out: Tensor,
    index: Tensor,
    values: Tensor,
    reduce: str = "sum",
    dim: int = 0,
    *options: bool,
) -> tuple[Any, ...]:
    out = _lead(info, out, axes[0])
    rank = out.dim() - 1
    dim = find_axis(dim, rank)
    values = _lead(info, values, axes[2])
    values = values[(slice(None), *[None] * (out.dim() - values.dim()))]
    return out, _lead_index(index, axes[1], rank, dim), values, reduce, dim + 1, *options


def _scatter_copy(*arguments: Any) -> tuple[Tensor, int]:
    return ops.scatter_reduce(*_lead_scatter(*arguments)), 0


def _scatter(info: Any, axes: _Axes, *arguments: Any) -> tuple[None, None]:
    if axes[0] is None:
        raise ValueError("under vmap, the output of scatter_reduce_ must have the batch too")
    ops.scatter_reduce_(*_lead_scatter(info, axes, *arguments))
    return None, None


def _search(
    op: Any, info: Any, axes: _Axes, src: Tensor, index: Tensor, dim: int, size: int
) -> tuple[tuple[Tensor, Tensor], tuple[int, int]]:
    src = _lead(info, src, axes[0])
    dim = find_axis(dim, src.dim() - 1)
    return op(src, _lead_index(index, axes[1], src.dim() - 1, dim), dim + 1, size), (0, 0)


def _add_rows(index: Tensor, values: Tensor, size: int, reproducible: bool) -> tuple[Tensor, int]:
    if index.dim() != 2:
        raise ValueError(f"the index must have one dimension, not {index.dim() - 1}")
    zeros = values.new_zeros(()).expand(index.shape[0], size)
    return ops.scatter_reduce(zeros, index, values, "sum", 1, True, reproducible), 0


def _histogram(info: Any, axes: _Axes, index: Tensor, bins: int) -> tuple[Tensor, int]:
    return _add_rows(
        _lead(info, index, axes[0]), index.new_ones((), dtype=torch.int64), bins, False
    )


def _bincount(
    info: Any,
    axes: _Axes,
    index: Tensor,
    weights: Tensor | None = None,
    minlength: int = 0,
    reproducible: bool = False,
) -> tuple[Tensor, int]:
    """Every item gets the length that the longest needs."""
    size = ops.bincount(index.flatten(), None, minlength).shape[0]
    if weights is None:
        return _histogram(info, axes, index, size)
    values = _lead(info, weights, axes[1]).to(get_bincount_dtype(weights))
    return _add_rows(_lead(info, index, axes[0]), values, size, reproducible)


def _histogramdd(
    info: Any,
    axes: _Axes,
    sample: Tensor,
    edges: Sequence[Tensor],
    weights: Tensor | None = None,
    reproducible: bool = False,
) -> tuple[Tensor, int]:
    """Each item may have edges of its own, so each gets a launch."""
    samples = _lead(info, sample, axes[0])
    bounds = [_lead(info, own, axis) for own, axis in zip(edges, axes[1], strict=True)]
    each = [None] * info.batch_size if weights is None else _lead(info, weights, axes[2])
    items = [
        ops.histogramdd(samples[item], [own[item] for own in bounds], each[item], reproducible)
        for item in range(info.batch_size)
    ]
    return torch.stack(items), 0


_RULES: dict[str, Any] = {
    "scatter_reduce": _scatter_copy,
    "scatter_reduce_": _scatter,
    "scatter_argmax": functools.partial(_search, ops.scatter_argmax),
    "scatter_argmin": functools.partial(_search, ops.scatter_argmin),
    "histogram": _histogram,
    "bincount": _bincount,
    "histogramdd": _histogramdd,
}
for _name, _rule in _RULES.items():
    torch.library.register_vmap(f"gpuatomic::{_name}", _rule, lib=library)

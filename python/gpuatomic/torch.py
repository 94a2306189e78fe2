"""The scatters and histograms as PyTorch ops, with gradients, `vmap` and `torch.compile`.

Importing this module registers `torch.ops.gpuatomic`.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from . import _torch_batching  # noqa: F401 (it registers its rules)
from . import _torch_gradients as _differentiable
from ._layouts import find_axis, replace
from ._tensors import is_transformed, needs_gradient
from ._torch_ops import is_plain_call, ops, scatter_in_place

if TYPE_CHECKING:
    from ._torch_geometric import Aggregation as Aggregation

__all__ = [
    "bincount",
    "histogram",
    "histogramdd",
    "scatter",
    "scatter_argmax",
    "scatter_argmin",
    "scatter_reduce",
    "scatter_reduce_",
]


def __getattr__(name: str) -> Any:
    """PyTorch Geometric is imported only by those who use it."""
    if name != "Aggregation":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._torch_geometric import Aggregation

    return Aggregation


def _holds(dtype: torch.dtype, value: complex) -> bool:
    if isinstance(value, complex):
        return bool(dtype.is_complex)
    if dtype.is_floating_point or dtype.is_complex:
        return not torch.finfo(dtype).max < abs(value) < float("inf")
    if isinstance(value, float):
        return False
    if dtype == torch.bool:
        return value in (0, 1)
    return bool(torch.iinfo(dtype).min <= value <= torch.iinfo(dtype).max)


def _make_operands(out: Tensor, index: Any, values: Tensor | complex) -> tuple[Tensor, Tensor]:
    if not isinstance(index, Tensor):
        index = torch.as_tensor(index, device=out.device)
    if isinstance(values, Tensor):
        return index, values
    if not isinstance(values, int | float | complex):
        raise TypeError(f"the values must be a tensor or a number, not {type(values).__name__}")
    if not _holds(out.dtype, values):
        raise TypeError(f"the output is {out.dtype}, which cannot hold the value {values}")
    return index, out.new_full((), values)


def _find_size(index: Tensor, dim_size: int | None) -> Any:
    if dim_size is not None:
        return dim_size
    return torch.sym_max(index.max().item() + 1, 0) if index.numel() else 0


def scatter_reduce(
    input: Tensor,
    index: Tensor,
    values: Tensor | complex,
    reduce: str = "sum",
    *,
    dim: int = 0,
    include_self: bool = True,
    reproducible: bool = False,
) -> Tensor:
    """Gives what `gpuatomic.scatter_reduce` would make of a copy of `input`."""
    operands = _make_operands(input, index, values)
    return _differentiable.scatter_reduce(input, *operands, reduce, dim, include_self, reproducible)


def scatter_reduce_(
    out: Tensor,
    index: Tensor,
    values: Tensor | complex,
    reduce: str = "sum",
    *,
    dim: int = 0,
    include_self: bool = True,
    reproducible: bool = False,
) -> Tensor:
    """As `scatter_reduce`, in place."""
    index, values = _make_operands(out, index, values)
    arguments = index, values, reduce, dim, include_self, reproducible
    if is_plain_call(out, index, values) and not needs_gradient(torch, out, values):
        scatter_in_place(out, *arguments)
    elif is_transformed(torch):
        out.copy_(_differentiable.scatter_reduce(out.clone(), *arguments))
    else:
        ops.scatter_reduce_.default(out, *arguments)
    return out


def scatter(
    src: Tensor,
    index: Tensor,
    dim: int = 0,
    dim_size: int | None = None,
    reduce: str = "sum",
    *,
    reproducible: bool = False,
) -> Tensor:
    """As PyTorch Geometric's: a cell that no index reaches holds 0, or 1 for a product."""
    shape = replace(src.shape, find_axis(dim, src.dim()), _find_size(index, dim_size))
    start = src.new_full((), int(reduce == "prod")).expand(shape)
    is_identity = reduce in ("sum", "prod")
    return _differentiable.scatter_reduce(start, index, src, reduce, dim, is_identity, reproducible)


def scatter_argmax(
    src: Tensor, index: Tensor, dim: int = -1, *, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """As `gpuatomic.scatter_argmax`. A maximum's gradient goes to its position."""
    best, positions = _differentiable.scatter_argmax(src, index, dim, _find_size(index, dim_size))
    return best, positions


def scatter_argmin(
    src: Tensor, index: Tensor, dim: int = -1, *, dim_size: int | None = None
) -> tuple[Tensor, Tensor]:
    """As `gpuatomic.scatter_argmin`. A minimum's gradient goes to its position."""
    best, positions = _differentiable.scatter_argmin(src, index, dim, _find_size(index, dim_size))
    return best, positions


def histogram(index: Tensor, bins: int) -> Tensor:
    """Counts how often each index occurs, in int64. Unlike `bincount` it never waits for a GPU."""
    return ops.histogram.default(index, bins)


def bincount(
    index: Tensor, weights: Tensor | None = None, minlength: int = 0, *, reproducible: bool = False
) -> Tensor:
    """As `torch.bincount`, with a gradient for the weights."""
    return _differentiable.bincount(index, weights, minlength, reproducible)


def _make_edges(points: Tensor, bins: int | Tensor, bounds: Sequence[float] | None) -> Tensor:
    if not isinstance(bins, int):
        dtype = bins.dtype if isinstance(bins, Tensor) else torch.float64
        return torch.as_tensor(bins, dtype=dtype, device=points.device)
    is_float = points.is_floating_point()
    dtype = torch.promote_types(points.dtype, torch.float32) if is_float else torch.float64
    if bounds is None and points.numel():
        low, high = points.detach().to(dtype).aminmax()
    else:
        low, high = bounds or (0, 1)
    margin = (low == high) * 0.5
    return torch.linspace(low - margin, high + margin, bins + 1, dtype=dtype, device=points.device)


def histogramdd(
    sample: Tensor,
    bins: int | Sequence[int | Tensor] = 10,
    range: Sequence[Sequence[float] | None] | None = None,
    weights: Tensor | None = None,
    *,
    reproducible: bool = False,
) -> tuple[Tensor, list[Tensor]]:
    """As `gpuatomic.histogramdd`, but gives int64 counts, or sums of the weights' own type."""
    sample = sample.unsqueeze(1) if sample.dim() == 1 else sample
    if sample.dim() != 2:
        raise ValueError(f"the sample must have one or two dimensions, not {sample.dim()}")
    rank = sample.shape[1]
    counts = [bins] * rank if isinstance(bins, int) else bins
    bounds = [None] * rank if range is None else range
    if len(counts) != rank or len(bounds) != rank:
        raise ValueError(
            f"bins and range need one entry for each of the sample's {rank} dimensions"
        )
    edges = [_make_edges(*axis) for axis in zip(sample.unbind(1), counts, bounds, strict=True)]
    return _differentiable.histogramdd(sample, edges, weights, reproducible), edges

"""Defines `torch.ops.gpuatomic`: each op's schema, its kernel, and its result on fake tensors.

PyTorch leaves out the arguments that have their defaults, so every function here repeats them.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd import forward_ad

from . import _operations
from ._layouts import find_axis, replace
from ._places import find_place
from ._shortcut import try_shortcut
from ._tensors import wants_exact_sums

library = torch.library.Library("gpuatomic", "DEF")
ops = torch.ops.gpuatomic

_SCATTER = (
    "Tensor index, Tensor values, str reduce='sum', int dim=0, bool include_self=True, "
    "bool reproducible=False"
)
_SEARCH = "(Tensor src, Tensor index, int dim, SymInt dim_size) -> (Tensor, Tensor)"


def _define(name: str, schema: str, kernel: Any, fake: Any, *tags: Any) -> None:
    library.define(name + schema, tags=(torch.Tag.pt2_compliant_tag, *tags))
    for key in ("CPU", "CUDA"):
        library.impl(name, kernel, key)
    torch.library.register_fake(f"gpuatomic::{name}", fake, lib=library)


def is_plain_call(out: Tensor, index: Tensor, values: Tensor) -> bool:
    """Whether only autograd may want to see an op, so that the slow dispatcher can be skipped."""
    state = torch._C
    return not (
        torch.compiler.is_compiling()
        or not (type(out) is type(index) is type(values) is Tensor and (out.is_cuda or out.is_cpu))
        or (out.is_neg() or index.is_neg() or values.is_neg() or out.is_complex())
        # Some wrappers, such as those of a vectorised Jacobian, pass for plain tensors.
        or not (
            state._has_storage(out) and state._has_storage(index) and state._has_storage(values)
        )
        or not (out.data_ptr() and index.data_ptr() and values.data_ptr())
        or state._are_functorch_transforms_active()
        or state._len_torch_dispatch_stack()
        or state._is_torch_function_mode_enabled()
        or state._is_tracing()
        or state._autograd._profiler_enabled()
        or forward_ad._current_level >= 0
    )


def _check_types(out: Tensor, values: Tensor) -> None:
    if values.dtype != out.dtype:
        raise TypeError(f"the values are {values.dtype}, but the output is {out.dtype}")


def _scatter(
    out: Tensor,
    index: Tensor,
    values: Tensor,
    reduce: str = "sum",
    dim: int = 0,
    include_self: bool = True,
    reproducible: bool = False,
) -> None:
    _check_types(out, values)
    reduce = _operations.get_reduction(reduce)
    reproducible = reproducible or wants_exact_sums(torch, reduce, out.dtype)
    if not try_shortcut((reduce, dim, include_self, reproducible), out, index, values):
        place = find_place((out, index, values), None)
        _operations.scatter(place, reduce, out, index, values, dim, include_self, reproducible)


def scatter_in_place(out: Tensor, *arguments: Any) -> None:
    torch.autograd.graph.increment_version(out)
    _scatter(out, *arguments)


def _fake_scatter(out: Tensor, index: Tensor, values: Tensor, *options: Any) -> None:
    _check_types(out, values)


def scatter_copy(input: Tensor, *arguments: Any) -> Tensor:
    out = input.clone(memory_format=torch.contiguous_format)
    _scatter(out, *arguments)
    return out


def _fake_scatter_copy(input: Tensor, *arguments: Any) -> Tensor:
    _fake_scatter(input, *arguments)
    return input.new_empty(input.shape)


_define("scatter_reduce_", f"(Tensor(a!) out, {_SCATTER}) -> ()", scatter_in_place, _fake_scatter)
_define("scatter_reduce", f"(Tensor input, {_SCATTER}) -> Tensor", scatter_copy, _fake_scatter_copy)


def _search_max(src: Tensor, index: Tensor, dim: int, size: int) -> tuple[Tensor, Tensor]:
    return _operations.search(find_place((src, index), None), "max", src, index, dim, None, size)


def _search_min(src: Tensor, index: Tensor, dim: int, size: int) -> tuple[Tensor, Tensor]:
    return _operations.search(find_place((src, index), None), "min", src, index, dim, None, size)


def _fake_search(src: Tensor, index: Tensor, dim: int, size: int) -> tuple[Tensor, Tensor]:
    shape = replace(src.shape, find_axis(dim, src.dim()), size)
    return src.new_empty(shape), src.new_empty(shape, dtype=torch.int64)


_define("scatter_argmax", _SEARCH, _search_max, _fake_search)
_define("scatter_argmin", _SEARCH, _search_min, _fake_search)


def get_bincount_dtype(weights: Tensor | None) -> torch.dtype:
    """As `torch.bincount`."""
    if weights is None:
        return torch.int64
    return torch.float32 if weights.dtype == torch.float32 else torch.float64


def _bincount(
    index: Tensor, weights: Tensor | None = None, minlength: int = 0, reproducible: bool = False
) -> Tensor:
    type = "f32" if get_bincount_dtype(weights) == torch.float32 else "f64"
    reproducible = reproducible or torch.are_deterministic_algorithms_enabled()
    place = find_place((index, weights), None)
    return _operations.count_bins(place, index, weights, minlength, type, reproducible)


def _fake_bincount(index: Tensor, weights: Tensor | None = None, *options: Any) -> Tensor:
    size = torch.library.get_ctx().new_dynamic_size()
    return index.new_empty(size, dtype=get_bincount_dtype(weights))


_define(
    "bincount",
    "(Tensor index, Tensor? weights=None, SymInt minlength=0, bool reproducible=False) -> Tensor",
    _bincount,
    _fake_bincount,
    torch.Tag.dynamic_output_shape,
)


def convert_edges(sample: Tensor, edges: Tensor) -> Tensor:
    """Gives the edges in a type that also holds the sample."""
    is_narrow = all(t.is_floating_point() and t.itemsize <= 4 for t in (sample, edges))
    return edges.to(torch.float32 if is_narrow else torch.float64).contiguous()


def _check_edges(sample: Tensor, edges: Sequence[Tensor]) -> None:
    if sample.dim() != 2 or sample.shape[1] != len(edges) or sample.is_complex():
        raise ValueError(f"the sample must be real, with the shape (points, {len(edges)})")
    if any(own.dim() != 1 or own.shape[0] < 2 for own in edges):
        raise ValueError("each axis needs two or more edges, in one dimension")


def _histogramdd(
    sample: Tensor,
    edges: Sequence[Tensor],
    weights: Tensor | None = None,
    reproducible: bool = False,
) -> Tensor:
    _check_edges(sample, edges)
    # A stream that is capturing a graph cannot be waited for.
    can_wait = not (sample.is_cuda and torch.cuda.is_current_stream_capturing())
    if can_wait and not all((own[:-1] <= own[1:]).all() for own in edges):
        raise ValueError("the edges must be numbers that never decrease")
    place = find_place((sample, weights, *edges), None)
    points = _operations.split_columns(place.view("sample", sample))
    bounds = [place.view("edges", convert_edges(sample, own)) for own in edges]
    view = None if weights is None else place.view("weights", weights)
    reproducible = reproducible or torch.are_deterministic_algorithms_enabled()
    type = view.layout()[0] if view else "i64"
    return _operations.bin_points(place, points, bounds, view, type, reproducible)


def _fake_histogramdd(
    sample: Tensor, edges: Sequence[Tensor], weights: Tensor | None = None, *options: Any
) -> Tensor:
    _check_edges(sample, edges)
    shape = [own.shape[0] - 1 for own in edges]
    return sample.new_empty(shape, dtype=torch.int64 if weights is None else weights.dtype)


_define(
    "histogramdd",
    "(Tensor sample, Tensor[] edges, Tensor? weights=None, bool reproducible=False) -> Tensor",
    _histogramdd,
    _fake_histogramdd,
)


def _histogram(index: Tensor, bins: int) -> Tensor:
    place = find_place((index,), None)
    return _operations.count(place, index, _operations.get_size("bins", bins))


def _fake_histogram(index: Tensor, bins: int) -> Tensor:
    return index.new_empty(bins, dtype=torch.int64)


_define("histogram", "(Tensor index, SymInt bins) -> Tensor", _histogram, _fake_histogram)

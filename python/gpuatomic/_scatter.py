"""The public scatters."""

import warnings
from typing import Any, Literal, TypeVar

from . import _operations
from ._device import Device
from ._places import find_place
from ._shortcut import try_shortcut
from ._tensors import (
    find_torch,
    is_transformed,
    needs_gradient,
    note_change,
    untraced,
    wants_exact_sums,
)

_T = TypeVar("_T")
Reduction = Literal["sum", "prod", "mean", "min", "max", "amin", "amax"]


def _is_recorded(out: Any, values: Any) -> bool:
    """Whether autograd must see the update. A leaf is updated as by an optimiser's step."""
    return not out.is_leaf if out.requires_grad else getattr(values, "requires_grad", False)


@untraced
def _scatter_now(
    torch: Any,
    out: Any,
    index: Any,
    values: Any,
    reduce: str,
    dim: int,
    include_self: bool,
    reproducible: bool,
    device: Device | str | None,
    stream: Any,
) -> None:
    if torch:
        if not reproducible and wants_exact_sums(torch, reduce, out.dtype):
            reproducible = True
            # The mode must not change which numbers are taken.
            if type(values) is float and out.is_floating_point():
                values = torch.tensor(values, dtype=out.dtype, device="cpu").item()
        torch.autograd.graph.increment_version(out)
    options = reduce, dim, include_self, reproducible
    if device is None and stream is None and try_shortcut(options, out, index, values):
        return
    place = find_place((out, index, values), device, stream)
    _operations.scatter(place, reduce, out, index, values, dim, include_self, reproducible)


def scatter_reduce(
    out: _T,
    index: Any,
    values: Any,
    reduce: Reduction = "sum",
    *,
    dim: int = 0,
    include_self: bool = True,
    reproducible: bool = False,
    device: Device | str | None = None,
    stream: Any = None,
) -> _T:
    """Combines `values[i]` into `out[index[i]]` along `dim`, in place, and returns `out`.

    An index of one dimension moves whole slices, and one of more has an entry for each element.
    The values are broadcast. Without `include_self`, a cell that an index reaches loses its first
    value. `reproducible` makes a float sum exact, rounded once.

    An index outside `range(out.shape[dim])` raises `IndexError`: at once, except for CUDA tensors,
    whose work is only queued. There it comes from a later call or from `synchronize`.
    """
    name = _operations.get_reduction(reduce)
    if torch := find_torch(out):
        is_recorded = _is_recorded(out, values) and torch.is_grad_enabled()
        is_traced = torch.compiler.is_compiling() and isinstance(values, torch.Tensor | int | float)
        needs_op = is_recorded or is_traced or is_transformed(torch)
        if needs_op and device is None and stream is None:
            from .torch import scatter_reduce_

            scatter_reduce_(
                out,
                index,
                values,
                reduce,
                dim=dim,
                include_self=include_self,
                reproducible=reproducible,
            )
            return out
        if is_recorded:
            warnings.warn("autograd does not see a call that has device= or stream=", stacklevel=2)
    _scatter_now(torch, out, index, values, name, dim, include_self, reproducible, device, stream)
    return out


def refuse_gradient(name: str, *values: Any) -> None:
    if (torch := find_torch(*values)) and needs_gradient(torch, *values):
        raise TypeError(f"gpuatomic.{name} has no gradient; use gpuatomic.torch.{name} or detach()")


def _search(
    reduce: str,
    src: Any,
    index: Any,
    dim: int,
    out: Any,
    dim_size: int | None,
    device: Device | str | None,
) -> tuple[Any, Any]:
    refuse_gradient(f"scatter_arg{reduce}", src, out)
    note_change(out)
    place = find_place((src, index, out), device)
    return _operations.search(place, reduce, src, index, dim, out, dim_size)


@untraced
def scatter_argmax(
    src: Any,
    index: Any,
    dim: int = -1,
    out: Any = None,
    dim_size: int | None = None,
    *,
    device: Device | str | None = None,
) -> tuple[Any, Any]:
    """Gives each cell's maximum and its first position along `dim`, as torch_scatter's scatter_max.

    A cell that no index reaches holds 0, at the position `src.shape[dim]`. So is the position of a
    cell of `out`, which is updated in place, if its own value is greater than all others.
    """
    return _search("max", src, index, dim, out, dim_size, device)


@untraced
def scatter_argmin(
    src: Any,
    index: Any,
    dim: int = -1,
    out: Any = None,
    dim_size: int | None = None,
    *,
    device: Device | str | None = None,
) -> tuple[Any, Any]:
    """Gives each cell's minimum and its first position along `dim`. See `scatter_argmax`."""
    return _search("min", src, index, dim, out, dim_size, device)

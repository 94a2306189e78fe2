"""The gradients of `torch.ops.gpuatomic`. They are made of ops that have gradients themselves."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ._layouts import align_index, find_axis, replace
from ._operations import get_reduction
from ._tensors import is_transformed, needs_gradient
from ._torch_ops import convert_edges, is_plain_call, library, ops, scatter_copy


class _Scatter:
    """Moves tensors between the updates of one scatter and its cells."""

    def __init__(self, cells: Tensor, index: Tensor, dim: int) -> None:
        self.shape, self.dim = cells.shape, find_axis(dim, cells.dim())
        self.index = index if index.dtype == torch.int32 else index.long()
        before, after = align_index(index.shape, cells.dim(), self.dim)
        self.aligned = self.index.reshape((1,) * before + index.shape + (1,) * after)
        self.update_shape = replace(self.shape, self.dim, self.aligned.shape[self.dim])

    def gather(self, cells: Tensor) -> Tensor:
        if self.index.dim() == 1:
            return cells.index_select(self.dim, self.index)
        return cells.gather(self.dim, self.aligned.long().expand(self.update_shape))

    def reduce(self, cells: Tensor, values: Tensor, reduce: str = "sum") -> Tensor:
        return scatter_reduce(cells, self.index, values, reduce, self.dim, True, False)

    def count(self) -> Tensor:
        """Gives the number of updates of each cell, to be broadcast."""
        shape = replace(self.aligned.shape, self.dim, self.shape[self.dim])
        zero = self.index.new_zeros((), dtype=torch.int32)
        return self.reduce(zero.expand(shape), zero + 1)


def _share_extreme(
    scatter: _Scatter, grad: Tensor, own: Tensor, values: Tensor, result: Tensor, is_kept: Tensor
) -> tuple[Tensor, Tensor]:
    """Ties share a gradient evenly."""
    own_wins = ((own == result) | own.isnan()) & is_kept
    wins = (values == scatter.gather(result)) | values.isnan()
    share = grad / scatter.reduce(own_wins.int(), wins.int()).clamp(min=1)
    return share.where(own_wins, 0), scatter.gather(share).where(wins, 0)


def _share_product(
    scatter: _Scatter, grad: Tensor, own: Tensor, values: Tensor, result: Tensor, is_kept: Tensor
) -> tuple[Tensor, Tensor]:
    """A factor's gradient is the product of the others, which no division gives for a zero."""
    own = own.where(is_kept, 1)
    zeros = scatter.reduce((own == 0).int(), (values == 0).int())
    rest = scatter.reduce(own.where(own != 0, 1), values.where(values != 0, 1), "prod")
    # This is 0, but carries the second derivative of a product with two zeros.
    pair = scatter.reduce(own.where(own == 0, 0), values.where(values == 0, 0))

    def share(factor: Tensor, *cells: Tensor) -> Tensor:
        grad, result, zeros, rest, pair = cells
        other_zeros = (pair - factor).where(zeros == 2, zeros == 1)
        return grad * (result / factor.where(factor != 0, 1)).where(factor != 0, rest * other_zeros)

    cells = grad, result, zeros, rest, pair
    return share(own, *cells).where(is_kept, 0), share(values, *map(scatter.gather, cells))


def _save_scatter(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    own, index, values, reduce, ctx.dim, ctx.include_self, _ = inputs
    ctx.reduce, ctx.values_shape = get_reduction(reduce), values.shape
    is_linear = ctx.reduce in ("sum", "mean")
    ctx.save_for_backward(index, *(() if is_linear else (own, values, output)))


def _scatter_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    index, *saved = ctx.saved_tensors
    wants_own, _, wants_values = ctx.needs_input_grad[:3]
    scatter = _Scatter(grad, index, ctx.dim)
    if saved:
        own, values, result = saved
        is_kept = grad.new_ones((), dtype=torch.bool) if ctx.include_self else scatter.count() == 0
        share = _share_product if ctx.reduce == "prod" else _share_extreme
        to_own, to_values = share(scatter, grad, own, values, result, is_kept)
    else:
        drops_own = wants_own and not ctx.include_self
        counts = scatter.count() if ctx.reduce == "mean" or drops_own else None
        if counts is not None and ctx.reduce == "mean":
            grad = grad / (counts + 1 if ctx.include_self else counts.clamp(min=1))
        to_own = grad.where(counts == 0, 0) if drops_own else grad
        to_values = scatter.gather(grad) if wants_values else None
    to_values = to_values.sum_to_size(ctx.values_shape) if wants_values else None
    return to_own if wants_own else None, None, to_values, None, None, None, None


class _PlainScatter(torch.autograd.Function):  # type: ignore[misc]
    """Records a scatter in a quarter of the time that the registered op takes."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> Tensor:
        output = scatter_copy(*arguments)
        _save_scatter(ctx, arguments, output)
        return output

    backward = staticmethod(_scatter_backward)


def scatter_reduce(input: Tensor, index: Tensor, values: Tensor, *options: Any) -> Tensor:
    """Takes all the arguments of the op."""
    if not is_plain_call(input, index, values):
        call = _scatter_op
    elif needs_gradient(torch, input, values) and not torch.is_inference_mode_enabled():
        call = _PlainScatter.apply
    else:
        call = scatter_copy
    return call(input, index, values, *options)


def _scatter_in_place(out: Tensor, index: Tensor, values: Tensor, *options: Any) -> None:
    if needs_gradient(torch, out, values):
        # The gradient may need the first values, which the copy overwrites.
        out.copy_(ops.scatter_reduce(out.clone(), index, values, *options))
        return
    with torch._C._AutoDispatchBelowAutograd():
        ops.scatter_reduce_.default(out, index, values, *options)


def _save_search(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    src, _, dim, _ = inputs
    ctx.dim = find_axis(dim, src.dim())
    ctx.count = src.shape[ctx.dim]
    ctx.save_for_backward(output[1])


def _search_backward(ctx: Any, grad: Tensor, _: Tensor) -> tuple[Tensor | None, ...]:
    """The cells that nothing reached all point at one extra position."""
    zeros = grad.new_zeros(replace(grad.shape, ctx.dim, ctx.count + 1))
    spread = zeros.scatter(ctx.dim, ctx.saved_tensors[0], grad)
    return spread.narrow(ctx.dim, 0, ctx.count), None, None, None


def _save_bincount(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(inputs[0])


def _bincount_backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return None, grad.index_select(0, ctx.saved_tensors[0].long()), None, None


def _save_histogramdd(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    sample, edges, weights, _ = inputs
    ctx.has_weights = weights is not None
    ctx.save_for_backward(sample, *edges)


def _histogramdd_backward(ctx: Any, grad: Tensor) -> tuple[Any, ...]:
    """Only the weights have a gradient: the histogram is a step function of the rest."""
    sample, *edges = ctx.saved_tensors
    bins, is_inside = [], grad.new_ones((), dtype=torch.bool)
    for axis, given in enumerate(edges):
        own = convert_edges(sample, given)
        points = sample[:, axis].to(own.dtype).contiguous()
        bins.append(torch.bucketize(points, own[1:-1], right=True))
        is_inside = is_inside & (points >= own[0]) & (points <= own[-1])
    to_weights = grad[tuple(bins)].where(is_inside, 0) if ctx.has_weights else None
    return None, None, to_weights, None


def _register(name: str, save: Callable[..., None], rule: Callable[..., Any]) -> Callable[..., Any]:
    """Gives a function that calls the op with all its arguments, and suits `torch.func` too."""
    op = getattr(ops, name).default

    def registered(ctx: Any, *grads: Tensor) -> tuple[Any, ...]:
        # It must leave out the arguments that the dispatcher did, and mirror a list.
        pairs = zip(ctx.needs_input_grad, rule(ctx, *grads), strict=False)
        return tuple([None] * len(need) if isinstance(need, list) else to for need, to in pairs)

    torch.library.register_autograd(op, registered, setup_context=save, lib=library)

    class Function(torch.autograd.Function):  # type: ignore[misc]
        """`torch.func.grad` cannot use what `register_autograd` makes."""

        generate_vmap_rule = True
        forward = staticmethod(lambda *arguments: op(*arguments))
        setup_context = staticmethod(save)
        backward = staticmethod(rule)

    def call(*arguments: Any) -> Any:
        return Function.apply(*arguments) if is_transformed(torch) else op(*arguments)

    return call


library.impl("scatter_reduce_", _scatter_in_place, "Autograd")
_scatter_op = _register("scatter_reduce", _save_scatter, _scatter_backward)
scatter_argmax = _register("scatter_argmax", _save_search, _search_backward)
scatter_argmin = _register("scatter_argmin", _save_search, _search_backward)
bincount = _register("bincount", _save_bincount, _bincount_backward)
histogramdd = _register("histogramdd", _save_histogramdd, _histogramdd_backward)

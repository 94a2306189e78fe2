"""The ops under opcheck, vmap, torch.func and torch.compile."""

import os
import re

import gpuatomic
import gpuatomic.torch as ours
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

ops = torch.ops.gpuatomic
# Inductor builds C++, which takes long.
BACKEND = "inductor" if os.environ.get("GPUATOMIC_THOROUGH") else "aot_eager"


def draw(device, *shape):
    return torch.randn(shape, dtype=torch.float64, device=device, requires_grad=True)


@pytest.mark.parametrize(
    "name",
    [
        *["sum", "prod", "mean", "amax"],
        *["scatter_reduce_", "scatter_argmax", "scatter_argmin"],
        *["histogram", "bincount", "histogramdd"],
    ],
)
def test_opcheck(device, name):
    index = torch.tensor([0, 2, 2, 0, 2], device=device)
    own, values, weights = draw(device, 3, 2), draw(device, 5, 2), draw(device, 5)
    edges = [torch.tensor([-1.0, 0, 2], device=device)] * 2
    arguments = {
        "scatter_reduce_": (own.detach(), index, values.detach()),
        "scatter_argmax": (weights, index, 0, 4),
        "scatter_argmin": (weights, index, -1, 3),
        "histogram": (index, 4),
        "bincount": (index, weights),
        "histogramdd": (values.detach().float(), edges, weights),
    }
    if name in arguments:
        report = torch.library.opcheck(getattr(ops, name), arguments[name])
    else:
        report = torch.library.opcheck(ops.scatter_reduce, (own, index, values, name, 0, False))
    assert set(report.values()) == {"SUCCESS"}


def assert_batches(function, axes, *arguments):
    pairs = list(zip(arguments, axes, strict=True))
    items = [function(*(a if d is None else a.select(d, i) for a, d in pairs)) for i in range(2)]
    if isinstance(items[0], tuple):
        expected = tuple(map(torch.stack, zip(*items, strict=True)))
    else:
        expected = torch.stack(items)
    assert_close(torch.vmap(function, axes)(*arguments), expected)


@pytest.mark.parametrize("axes", [(0, 0, 0), (None, None, 2), (1, None, None), (None, 1, None)])
def test_vmap_of_a_scatter(device, axes):
    plain = [draw(device, 4, 3, 2), torch.randint(4, (5, 2), device=device), draw(device, 5, 3, 2)]
    arguments = [
        tensor[..., 0] if axis is None else tensor.movedim(-1, axis).contiguous()
        for tensor, axis in zip(plain, axes, strict=True)
    ]
    assert_batches(ours.scatter_reduce, axes, *arguments)


def test_vmap_of_the_rest(device):
    index = torch.tensor([[0, 3, 3], [3, 1, 0]], device=device)
    weights = draw(device, 2, 3).detach()
    for function in (
        lambda i, w: gpuatomic.scatter_reduce(w.new_zeros(4), i, w),
        lambda i, w: ours.scatter_argmax(w, i, dim_size=4),
        lambda i, w: ours.histogram(i, 5),
        lambda i, w: ours.bincount(i),
        lambda i, w: ours.bincount(i, w),
        lambda i, w: ours.histogramdd(i.float(), 2, [(0, 3)], w)[0],
    ):
        assert_batches(function, (0, 0), index, weights)
    with pytest.raises(ValueError, match="must have the batch too"):
        torch.vmap(lambda i: ops.scatter_reduce_(weights[0], i, weights[1]))(index)
    out = weights.new_zeros(2, 4)
    torch.vmap(lambda *given: ops.scatter_reduce_(*given) or given[0])(out, index, weights)
    assert_close(out, torch.zeros_like(out).scatter_add(1, index, weights))


def test_torch_func_gives_gradients_for_each_sample(device):
    index, batch = torch.tensor([0, 2, 2], device=device), draw(device, 2, 3)

    def loss(values):
        out = ours.scatter(values, index, dim_size=3, reduce="mean")
        ours.scatter_reduce_(out, index, values, "prod")
        out = out * ours.scatter_argmax(values, index)[0] + ours.bincount(index, values)
        return (out + ours.histogramdd(index.float(), 3, weights=values)[0]).square().sum()

    (expected,) = torch.autograd.grad(loss(batch[0]) + loss(batch[1]), batch)
    assert_close(torch.vmap(torch.func.grad(loss))(batch.detach()), expected)


def test_a_whole_graph_compiles_for_any_size(device):
    def model(x, index):
        mean = ours.scatter(x.sin(), index, dim_size=x.shape[0] // 2, reduce="mean")
        gpuatomic.scatter_reduce(mean, index, x, "amax")
        best, _ = ours.scatter_argmax(x[:, 0], index, dim_size=mean.shape[0])
        counts, _ = ours.histogramdd(x.detach().float(), 2, [(-1, 1)] * 2, x[:, 1])
        return mean.sum(1) * best + counts.square().sum() + ours.bincount(index, x[:, 0]).sum()

    compiled = torch.compile(model, backend=BACKEND, fullgraph=True, dynamic=True)
    for rows in (8, 14):
        x, index = draw(device, rows, 2), torch.randint(rows // 2, (rows,), device=device)
        found, expected = compiled(x, index), model(x, index)
        assert_close(found, expected)
        assert_close(*(torch.autograd.grad(y.sum(), x) for y in (found, expected)))


def test_the_other_numpy_names_run_between_graphs():
    @torch.compile(backend="eager")
    def model(x):
        out = gpuatomic.scatter_reduce(torch.zeros(3), [0, 2, 2], x + 1, device="level-zero")
        return gpuatomic.scatter_reduce(out, [1], [4.0]) + gpuatomic.bincount(x.long() * 2)

    assert model(torch.ones(3)).tolist() == [2, 4, 7]


def test_the_first_use_may_be_inside_a_whole_graph(start_python):
    code = """
import gpuatomic, torch

@torch.compile(backend="aot_eager", fullgraph=True)
def add(index, x):
    return gpuatomic.scatter_reduce(torch.zeros(3), index, x)

assert add(torch.tensor([0, 2, 2]), torch.ones(3)).tolist() == [1, 0, 2]
"""
    assert start_python(code).wait() == 0


def test_the_manual_runs(examples):
    manual = (examples.parent / "docs" / "pytorch.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", manual, re.S)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("name", ["scatter_reduce", "scatter_reduce_"])
def test_whoever_watches_the_dispatcher_sees_the_op(device, name):
    """A plain call skips it."""
    out, values = torch.zeros(2, device=device), torch.ones(3, device=device)
    index, function = torch.tensor([0, 1, 1], device=device), getattr(ours, name)
    graph = make_fx(lambda *tensors: function(*tensors))(out.clone(), index, values)
    assert f"gpuatomic.{name}.default" in graph.code
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        assert function(out, index, values).tolist() == [1, 2]
    assert f"gpuatomic::{name}" in [event.name for event in profile.events()]
    negated = torch.complex(values, values).conj().imag
    assert function(0 * out, index, negated).tolist() == [-1, -2]


def test_wrappers_that_pass_for_plain_tensors(device):
    index, values = torch.tensor([0, 1, 1], device=device), draw(device, 3)
    ones = torch.ones(2, dtype=values.dtype, device=device)
    found, expected = (
        torch.autograd.functional.jacobian(function, values, vectorize=True)
        for function in (
            lambda v: ours.scatter_reduce(ones, index, v, "prod"),
            lambda v: ones.scatter_reduce(0, index, v, "prod"),
        )
    )
    assert_close(found, expected)
    with torch.inference_mode(), torch.enable_grad():
        largest = ours.scatter_reduce(ones, index, values, "amax")
    assert_close(largest, ones.scatter_reduce(0, index, values.detach(), "amax"))

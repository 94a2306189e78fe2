"""gpuatomic.torch against PyTorch's own ops on the CPU: results, gradients and determinism."""

import math

import gpuatomic
import gpuatomic.torch as ours
import numpy as np
import pytest
import torch
from references import draw_call
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

REDUCTIONS = ["sum", "prod", "mean", "amax", "amin"]


@pytest.mark.parametrize(
    ("dtype", "reduce", "include_self", "rank", "dim", "form"),
    [
        *[("float64", reduce, True, 2, 0, "slices") for reduce in REDUCTIONS],
        *[("float64", reduce, False, 2, 0, "slices") for reduce in REDUCTIONS],
        ("float64", "amax", True, 3, 1, "elements"),
        ("bfloat16", "mean", False, 3, -2, "slices"),
        ("int16", "mean", True, 2, 1, "elements"),
        ("bool", "amax", False, 2, 0, "some axes"),
    ],
)
def test_a_scatter_and_its_gradients_agree(device, dtype, reduce, include_self, rank, dim, form):
    rng = np.random.default_rng(0)
    for _ in range(4):
        call = draw_call(rng, dtype.replace("bfloat16", "float32"), reduce, rank, dim, form)
        has_gradient = "float" in dtype
        if has_gradient and not include_self:
            # PyTorch lets a first value that is left out tie, and share the gradient.
            call.out += 0.5
        index, spread = torch.tensor(call.index), torch.tensor(call.spread()[0])
        leaves = [
            torch.tensor(array).to(getattr(torch, dtype)).requires_grad_(has_gradient)
            for array in (call.out, call.values)
        ]
        own, values, index = (tensor.to(device) for tensor in (*leaves, index))
        expected = leaves[0].scatter_reduce(
            dim, spread, leaves[1], reduce, include_self=include_self
        )
        options = {"dim": dim, "include_self": include_self}
        for found in (
            ours.scatter_reduce(own, index, values, reduce, **options),
            ours.scatter_reduce_(own.clone(), index, values, reduce, **options),
            gpuatomic.scatter_reduce(own.clone(), index, values, reduce, **options),
        ):
            assert_close(found.cpu(), expected)
            if has_gradient:
                grad = torch.randn_like(expected)
                assert_close(
                    *(torch.autograd.grad(y.cpu(), leaves, grad, True) for y in (found, expected))
                )


@pytest.mark.parametrize("reduce", REDUCTIONS)
@pytest.mark.parametrize("include_self", [True, False])
def test_gradcheck_of_a_scatter(device, reduce, include_self):
    index = torch.tensor([0, 2, 2, 0, 2], device=device)
    own, values = (torch.randn(rows, 2, dtype=torch.float64, device=device) for rows in (3, 5))
    if reduce == "prod":
        values[0, 0] = values[1, 1] = values[2, 1] = own[0, 1] = 0
    inputs = own.requires_grad_(), values.requires_grad_()

    def scatter(own, values):
        return ours.scatter_reduce(own, index, values, reduce, include_self=include_self)

    # Atomic sums may differ in their last bits from run to run.
    assert gradcheck(scatter, inputs, nondet_tol=1e-12)
    assert gradgradcheck(scatter, inputs, nondet_tol=1e-12)


def test_gradcheck_of_the_rest(device):
    index = torch.tensor([0, 3, 3, 0, 3], device=device)
    sample = torch.tensor([[0, 0], [1, 1], [0.3, 0.5], [2, 0], [0.3, 0.6]], device=device)
    weights = torch.randn(5, dtype=torch.float64, device=device, requires_grad=True)
    for function in (
        lambda w: ours.scatter_reduce(w.new_zeros(4, 2), index, w[:, None], "mean"),
        lambda w: ours.scatter_argmax(w, index)[0],
        lambda w: ours.scatter_argmin(w, index, dim_size=6)[0],
        lambda w: ours.bincount(index, w),
        lambda w: ours.histogramdd(sample, 2, [(0, 1)] * 2, w)[0],
    ):
        assert gradcheck(function, [weights], nondet_tol=1e-12)


def test_histograms_agree(device):
    index, weights = torch.randint(50, (999,)), torch.randint(-9, 9, (999,)).float()
    assert_close(ours.histogram(index.to(device), 60).cpu(), torch.bincount(index, minlength=60))
    assert_close(ours.bincount(index.to(device)).cpu(), torch.bincount(index))
    found = ours.bincount(index.to(device), weights.to(device), 70)
    assert_close(found.cpu(), torch.bincount(index, weights, 70))

    sample, uneven = torch.randn(999, 2), [torch.randn(6).sort().values for _ in range(2)]
    for bins in ([4, 7], uneven):
        expected = torch.histogramdd(sample, bins, weight=weights)
        found, edges = ours.histogramdd(sample.to(device), bins, weights=weights.to(device))
        assert_close((found, edges), tuple(expected), check_device=False)
    found, _ = ours.histogramdd(sample.to(device), 3, [(-1, 1), (0, 2)])
    assert_close(found.cpu(), torch.histogramdd(sample, 3, range=[-1, 1, 0, 2]).hist.long())


def test_the_numpy_names_take_and_give_tensors(device):
    index = torch.tensor([0, 2, 2], device=device)
    values = torch.tensor([1, 3, 2], dtype=torch.bfloat16, device=device)
    assert gpuatomic.scatter_reduce(torch.zeros_like(values), index, values).tolist() == [1, 0, 5]
    best, positions = gpuatomic.scatter_argmax(values, index)
    assert_close((best, positions), (values.new_tensor([1, 0, 3]), index.new_tensor([0, 3, 1])))
    assert_close(gpuatomic.bincount(index), index.new_tensor([1, 0, 2]))
    assert_close(gpuatomic.histogramdd(values, 2)[0], index.new_tensor([1, 2]).double())


def test_every_update_in_place_raises_the_version(device, examples):
    index, ones = torch.tensor([0], device=device), torch.ones(1, device=device)
    calls = [
        lambda x: gpuatomic.scatter_reduce(x, index, ones),
        lambda x: gpuatomic.scatter_reduce(x[:1].detach(), index, 1.0),
        lambda x: gpuatomic.scatter_argmax(ones, index, out=x),
        lambda x: gpuatomic.histogram(index, out=x.view(torch.int32)),
        lambda x: ours.scatter_reduce_(x, index, ones),
        lambda x: torch.ops.gpuatomic.scatter_reduce_(x, index, ones),
    ]
    for call in calls:
        w, x = torch.ones(2, device=device, requires_grad=True), torch.ones(2, device=device)
        loss = (w * x).sum()
        call(x)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with torch.inference_mode():
        assert gpuatomic.scatter_reduce(ones.clone(), index, ones).item() == 2
        assert ours.scatter_reduce_(x, index, ones)._version > 1


def test_a_launch_raises_the_version_of_the_host_tensors_that_it_changes(examples, level_zero):
    program = level_zero.load(gpuatomic.compile(examples / "sum.mlir", level_zero, kernel="sum"))
    total, values = torch.zeros(1, dtype=torch.float64), torch.ones(9, dtype=torch.float64)
    program.launch(total, values, grid=1, block=16)
    assert (total.item(), total._version, values._version) == (9, 1, 0)


def test_deterministic_mode_selects_the_exact_sums(device):
    values = torch.tensor([1e30, 1, -1e30, 2**-20] * 50, device=device)
    index, zero = torch.zeros(200, dtype=torch.int64, device=device), values.new_zeros(1)
    torch.use_deterministic_algorithms(True)
    for found in (
        ours.scatter(values, index, dim_size=1),
        ours.bincount(index, values),
        ours.histogramdd(index.float(), 1, weights=values)[0],
        gpuatomic.scatter_reduce(zero.clone(), index, values),
    ):
        assert found.item() == np.float32(math.fsum(values.tolist()))
    assert gpuatomic.scatter_reduce(zero.clone(), index[:2], 0.1).item() == np.float32(0.2)

    with pytest.raises(RuntimeError, match="no deterministic 'prod'"):
        ours.scatter(values, index, reduce="prod")
    torch.use_deterministic_algorithms(True, warn_only=True)
    with pytest.warns(UserWarning, match="no deterministic 'prod'"):
        assert ours.scatter(values[1::4], index[:50], reduce="prod").item() == 1


def test_misuse_is_named():
    out, index = torch.zeros(3), torch.tensor([0])
    tracked = torch.ones(1, requires_grad=True)
    for call, error, message in [
        (lambda: ours.scatter_reduce(out, index + 3, 1), IndexError, "index 3 at position 0"),
        (lambda: ours.scatter_reduce(out, index, out[:1].double()), TypeError, "torch.float64"),
        (lambda: ours.scatter_reduce(out.char(), index, 300), TypeError, "cannot hold"),
        (lambda: ours.scatter_reduce(out.int(), index, 0.5), TypeError, "cannot hold"),
        (lambda: ours.scatter_reduce(out.half(), index, 1e9), TypeError, "cannot hold"),
        (lambda: ours.scatter_reduce(out, index, 1, "median"), ValueError, "'median'"),
        (lambda: ours.scatter_reduce_(tracked, index, 1), RuntimeError, "leaf"),
        (lambda: ours.scatter(out[:1], index - 5), IndexError, "index -5"),
        (lambda: ours.histogramdd(out, [torch.tensor([1.0, 0])]), ValueError, "never decrease"),
        (lambda: ours.histogramdd(out, 0), ValueError, "two or more edges"),
        (lambda: gpuatomic.bincount(index, tracked), TypeError, "gpuatomic.torch.bincount"),
    ]:
        with pytest.raises(error, match=message):
            call()
    with pytest.warns(UserWarning, match="autograd does not see"):
        gpuatomic.scatter_reduce(out, index, tracked, device="level-zero")

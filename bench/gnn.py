"""Checks and times PyTorch Geometric's layers with our aggregation and with their own.

The goals are for the default sizes on an H100 or H200. On the CPU only the results are judged.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gpuatomic
import gpuatomic.torch
import torch
from pytorch import HOST_LIMIT_US, Findings, time_host
from torch import Tensor
from torch_geometric import nn

HEADS = 4
LAYERS = {"GCN": "sum", "SAGE": "mean", "GAT": "sum"}
LEAST_SPEEDUP = {torch.float32: 1.0, torch.bfloat16: 2.0}


def make_layer(name: str, width: int, is_ours: bool, like: Tensor) -> Any:
    aggr = gpuatomic.torch.Aggregation(LAYERS[name]) if is_ours else LAYERS[name]
    torch.manual_seed(0)
    if name == "GAT":
        return nn.GATConv(width, width // HEADS, HEADS, aggr=aggr).to(like)
    return (nn.GCNConv if name == "GCN" else nn.SAGEConv)(width, width, aggr=aggr).to(like)


def draw_graph(nodes: int, edges: int, device: str) -> Tensor:
    """The edges come in no order. In-degrees follow a power law with the exponent 2.5."""
    ranks = (torch.rand(edges, dtype=torch.float64, device=device) ** 3 * nodes).long()
    targets = torch.randperm(nodes, device=device)[ranks]
    return torch.stack([torch.randint(nodes, (edges,), device=device), targets])


def time_whole(call: Callable[[], object], like: Tensor) -> float:
    """Gives the median in milliseconds, until the device is idle. The first call is left out."""
    times = []
    for _ in range(8):
        start = time.perf_counter()
        call()
        if like.is_cuda:
            torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times[1:])


def compare(calls: Iterator[Callable[[], object]], like: Tensor) -> tuple[float, str]:
    """Takes our call, then PyTorch Geometric's."""
    ours, theirs = (time_whole(call, like) for call in calls)
    return theirs / ours, f"{ours:.2f} ms, theirs {theirs:.2f} ms ({theirs / ours:.2f}x)"


def differentiate(layer: Any, x: Tensor, graph: Tensor) -> list[Tensor]:
    y = layer(x, graph)
    return [y.detach(), *torch.autograd.grad(y.float().square().sum(), [x, *layer.parameters()])]


def train(layer: Any, x: Tensor, graph: Tensor) -> Callable[[], None]:
    optimizer = torch.optim.SGD(layer.parameters(), lr=1e-3)

    def step() -> None:
        optimizer.zero_grad()
        x.grad = None
        layer(x, graph).float().square().mean().backward()
        optimizer.step()

    return step


def check_results(name: str, x: Tensor, graph: Tensor) -> Findings:
    """Sums in another order round differently, so both are compared with a wider type's."""

    def run(is_ours: bool, like: Tensor) -> list[Tensor]:
        layer = make_layer(name, x.shape[1], is_ours, x).to(like)
        return differentiate(layer, like.detach().requires_grad_(), graph)

    exact = run(False, x.to(torch.float64 if x.dtype == torch.float32 else torch.float32))
    ours, theirs = (
        max(float((a - b).norm() / b.norm()) for a, b in zip(run(is_ours, x), exact, strict=True))
        for is_ours in (True, False)
    )
    is_right = ours <= 2 * theirs + 4 * torch.finfo(x.dtype).eps
    yield is_right, f"error of the output and the gradients {ours:.1e}, theirs {theirs:.1e}"


def check_speed(name: str, x: Tensor, graph: Tensor) -> Findings:
    layers = [make_layer(name, x.shape[1], is_ours, x) for is_ours in (True, False)]
    shape = (HEADS, x.shape[1] // HEADS) if name == "GAT" else x.shape[1:]
    messages = torch.randn(graph.shape[1], *shape, dtype=x.dtype, device=x.device)
    calls = (partial(one.aggr_module, messages, graph[1], None, len(x), 0) for one in layers)
    speedup, figures = compare(calls, x)
    yield speedup >= LEAST_SPEEDUP[x.dtype] or not x.is_cuda, f"aggregation {figures}"

    for is_deterministic in (False, True):
        torch.use_deterministic_algorithms(is_deterministic)
        _, figures = compare((train(one, x, graph) for one in layers), x)
        yield True, f"{'deterministic ' * is_deterministic}training step {figures}"
    first, second = (differentiate(layers[0], x, graph) for _ in range(2))
    torch.use_deterministic_algorithms(False)
    yield all(map(torch.equal, first, second)), "two deterministic runs give the same bits"


def check_host_time() -> Findings:
    out, index = torch.zeros(64, 128, device="cuda"), torch.arange(64, device="cuda")
    values = torch.ones_like(out)
    for function in (gpuatomic.scatter_reduce, gpuatomic.torch.scatter_reduce_):
        host = time_host(partial(function, out, index, values))
        yield host < HOST_LIMIT_US, f"{function.__name__}, in place: host time {host:.1f} us"
    # Much of these is PyTorch's own time, to copy a tensor and to record an op.
    for name, given in (("copying", values), ("recorded", values.clone().requires_grad_())):
        ours = time_host(partial(gpuatomic.torch.scatter_reduce, out, index, given))
        theirs = time_host(partial(out.index_add, 0, index, given))
        yield True, f"scatter_reduce, {name}: host time {ours:.1f} us, index_add {theirs:.1f} us"


def check_all(options: argparse.Namespace) -> Findings:
    graph = draw_graph(options.nodes, options.edges, options.device)
    for name in options.layers:
        for dtype in LEAST_SPEEDUP:
            x = torch.randn(options.nodes, options.width, dtype=dtype, device=options.device)
            for check in (check_results, check_speed):
                for holds, finding in check(name, x.requires_grad_(), graph):
                    yield holds, f"{name}, {dtype}: {finding}"
    if graph.is_cuda:
        yield from check_host_time()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--edges", type=int, default=10_000_000)
    parser.add_argument("--width", type=int, default=64, help=f"a multiple of {HEADS}")
    parser.add_argument("--layers", nargs="+", choices=LAYERS, default=list(LAYERS))
    options = parser.parse_args()
    # Without it, cuBLAS refuses to run in the deterministic mode.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")

    where = torch.cuda.get_device_name() if options.device == "cuda" else gpuatomic.Device().name
    print(where, "with PyTorch", torch.__version__, vars(options))
    torch.manual_seed(0)
    failures = 0
    for holds, finding in check_all(options):
        print("ok  " if holds else "FAIL", finding, flush=True)
        failures += not holds
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

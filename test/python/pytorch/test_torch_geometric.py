"""PyTorch Geometric's layers give the same with our aggregation as with their own."""

import gpuatomic.torch as ours
import pytest
import torch
from torch.testing import assert_close
from torch_geometric import EdgeIndex, nn

LAYERS = {
    "GCN": ("add", lambda aggr: nn.GCNConv(4, 6, aggr=aggr)),
    "SAGE": ("mean", lambda aggr: nn.SAGEConv(4, 6, aggr=aggr)),
    "GAT": ("add", lambda aggr: nn.GATConv(4, 3, heads=2, aggr=aggr)),
    "GIN": ("sum", lambda aggr: nn.GINConv(torch.nn.Linear(4, 6), aggr=aggr)),
    "EdgeConv": ("max", lambda aggr: nn.EdgeConv(torch.nn.Linear(8, 6), aggr=aggr)),
}


def make_pair(name, device):
    reduce, make = LAYERS[name]
    theirs, layer = (make(aggr).to(device).double() for aggr in (reduce, ours.Aggregation(reduce)))
    layer.load_state_dict(theirs.state_dict())
    return layer, theirs


def step(layer, x, edges):
    y = layer(x, edges)
    return y, torch.autograd.grad(y.square().sum(), [x, *layer.parameters()])


def draw_graph(device):
    x = torch.randn(30, 4, dtype=torch.float64, device=device, requires_grad=True)
    return x, torch.randint(25, (2, 100), device=device)


@pytest.mark.parametrize("name", LAYERS)
def test_a_layer_agrees_forward_and_backward(device, name):
    (layer, theirs), (x, edges) = make_pair(name, device), draw_graph(device)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        found = step(layer, x, edges)
    assert "gpuatomic::scatter_reduce" in {event.name for event in profile.events()}
    assert_close(found, step(theirs, x, edges))
    assert_close(layer(x, EdgeIndex(edges, sparse_size=(30, 30))), found[0])
    assert_close(layer(x, edges[:, :0]), theirs(x, edges[:, :0]))


def test_a_layer_compiles_whole(device):
    (layer, theirs), (x, edges) = make_pair("SAGE", device), draw_graph(device)
    compiled = torch.compile(layer, backend="aot_eager", fullgraph=True)
    assert_close(step(compiled, x, edges), step(theirs, x, edges))


def test_segments_may_be_given_by_their_bounds(device):
    x, bounds = draw_graph(device)[0], torch.tensor([0, 4, 4, 30], device=device)
    expected = torch.stack([x[:4].mean(0), x.new_zeros(4), x[4:].mean(0)])
    assert_close(ours.Aggregation("mean")(x, ptr=bounds), expected)

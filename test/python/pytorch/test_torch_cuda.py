"""What only a GPU can show: streams, graphs, and errors that come late."""

import gpuatomic
import gpuatomic.torch as ours
import pytest
import torch
from torch.testing import assert_close


@pytest.mark.parametrize("reduce", ["sum", "mean", "amax"])
def test_a_graph_holds_a_step_forward_and_backward(gpu, reduce):
    x, index = (
        torch.randn(500, 8, device=gpu, requires_grad=True),
        torch.arange(500, device=gpu) % 7,
    )

    def step():
        y = ours.scatter(x, index, dim_size=7, reduce=reduce)
        return y.detach(), *torch.autograd.grad(y.square().sum(), x)

    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
    with torch.cuda.graph(graph, stream=side):
        captured = step()
    with torch.no_grad():
        x.normal_()
        index.random_(7)
    graph.replay()
    assert_close(captured, step(), rtol=1e-4, atol=1e-4)


def test_a_mean_only_queues_work_on_the_current_stream(gpu):
    with torch.cuda.stream(torch.cuda.Stream()):
        values, index = torch.arange(4.0, device=gpu), torch.zeros(4, dtype=torch.int64, device=gpu)
        ours.scatter(values, index, dim_size=2, reduce="mean")
        index += 0
        torch.cuda._sleep(200_000_000)
        index += 1
        found = ours.scatter(values, index, dim_size=2, reduce="mean")
        assert not torch.cuda.current_stream().query()
        assert found.tolist() == [0, 1.5]


def test_an_index_out_of_range_is_reported_later(gpu):
    found = ours.histogram(torch.tensor([0, 5], device=gpu), 2)
    with pytest.raises(IndexError, match="out of range"):
        gpuatomic.synchronize()
    assert found.tolist() == [1, 0]


def test_a_tensor_need_not_end_on_a_word(gpu):
    out = torch.zeros(4, dtype=torch.int8, device=gpu)[1:]
    assert ours.scatter_reduce_(out, torch.tensor([0, 2, 2], device=gpu), 1).tolist() == [1, 0, 2]

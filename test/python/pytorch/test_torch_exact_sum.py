"""`ExactSum` on tensors, and over several processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import hard_sums
import pytest
import torch
from gpuatomic import ExactSum


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "GPUATOMIC_CACHE_DIR": str(folder / "cache"),
        "GLOO_SOCKET_IFNAME": "lo",
    }
    command = [sys.executable, Path(__file__).with_name("exact_rank.py"), folder]
    ranks = [subprocess.Popen([*command, str(rank)], env=environment) for rank in range(4)]
    try:
        assert [rank.wait(200) for rank in ranks] == [0] * 4
    finally:
        for rank in ranks:
            rank.kill()
    return [json.loads((folder / f"{rank}.json").read_text()) for rank in range(4)]


@pytest.mark.parametrize("element", ["f32", "f64"])
@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_any_number_of_ranks_gives_the_exact_bits(reports, element, ranks):
    expected = hard_sums.make(element)[2]
    assert [report[f"{element} over {ranks}"] for report in reports[:ranks]] == [expected] * ranks


def test_another_shape_is_an_error_on_every_rank(reports):
    for report in reports:
        assert report["shape"].startswith("ValueError")
        assert "(99,) of f32" in report["shape"] and "(100,) of f32" in report["shape"]


def test_a_rank_that_fails_tells_the_others_and_their_sums_stay(reports):
    assert reports[2]["failure"].startswith("OverflowError")
    for rank in (0, 1, 3):
        assert "rank 2 failed with OverflowError" in reports[rank]["failure"]
        assert reports[rank]["ones"] == [4] * 100


def test_a_rank_that_exits_is_an_error_on_the_others(reports):
    assert all("Connection" in report["exit"] for report in reports[:3])


def test_only_the_limbs_in_use_are_sent(reports):
    assert [report["bytes"] for report in reports] == [4 * 100] * 4


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
def test_tensors_go_in_and_out(device, dtype):
    sums = ExactSum((2, 3), dtype, device="cuda" if device.type == "cuda" else None)
    index = torch.tensor([1, 0], device=device)
    for scale in (2.0**100, 1.0, -(2.0**100)):
        sums.add(index, torch.arange(6, dtype=dtype, device=device).view(2, 3) * scale)
    out = torch.empty(3, 2, dtype=dtype, device=device).T
    assert sums.result(out).tolist() == [[3, 4, 5], [0, 1, 2]]
    with pytest.raises(TypeError, match="no gradient"):
        sums.add(index, out.requires_grad_())


def test_nccl_with_one_gpu(gpu, tmp_path):
    index, values, expected = hard_sums.make("f32")
    sums = ExactSum(len(expected), torch.float32, device="cuda")
    sums.add(torch.from_numpy(index).to(gpu), torch.from_numpy(values).to(gpu))
    torch.distributed.init_process_group("nccl", f"file://{tmp_path}/store", rank=0, world_size=1)
    try:
        assert sums.all_reduce() > 0
    finally:
        torch.distributed.destroy_process_group()
    assert hard_sums.get_bits(sums.result()) == expected

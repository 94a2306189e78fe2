"""One rank of test_torch_exact_sum.py: `exact_rank.py FOLDER RANK` writes FOLDER/RANK.json."""

import json
import os
import sys
from datetime import timedelta
from pathlib import Path

import hard_sums
import numpy as np
import torch.distributed as distributed
from gpuatomic import ExactSum

RANKS = 4


def sum_in_parts(element, ranks, rank):
    group = distributed.new_group(range(ranks))
    if rank >= ranks:
        return None
    index, values, expected = hard_sums.make(element)
    # The shares are uneven, and the last of four ranks has none.
    owners = np.random.default_rng(ranks).geometric(0.6, len(index)) % min(ranks, 3)
    sums = ExactSum(len(expected), hard_sums.DTYPES[element])
    sums.add(index[owners == rank], values[owners == rank])
    sums.all_reduce(group)
    return hard_sums.get_bits(sums.result())


def try_all_reduce(sums):
    try:
        return sums.all_reduce()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def make_ones(size=100):
    sums = ExactSum(size, np.float32)
    sums.add(np.arange(size), 1.0)
    return sums


def main(folder, rank):
    distributed.init_process_group(
        "gloo", f"file://{folder}/store", timedelta(seconds=240), RANKS, rank
    )
    report = {
        f"{element} over {ranks}": sum_in_parts(element, ranks, rank)
        for element in ("f32", "f64")
        for ranks in range(1, RANKS + 1)
    }
    report["shape"] = try_all_reduce(make_ones(99 if rank == 1 else 100))
    overflowed = ExactSum.from_limbs(np.full((13, 100), 1 << 40), np.float32)
    sums = make_ones()
    report["failure"] = try_all_reduce(overflowed if rank == 2 else sums)
    report["bytes"] = try_all_reduce(sums)
    report["ones"] = sums.result().tolist()
    distributed.barrier()
    if rank != 3:
        report["exit"] = try_all_reduce(sums)
    (folder / f"{rank}.json").write_text(json.dumps(report))
    os._exit(0)


main(Path(sys.argv[1]), int(sys.argv[2]))

"""The files of every release still load, and give the right results."""

import math
from pathlib import Path

import numpy as np
import pytest

RELEASES = sorted((Path(__file__).resolve().parents[1] / "fixtures").glob("*/"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)

CELLS = 7
LAUNCH = (
    f"--grid 4 --block 64 --arg {CELLS}xf32=0 --arg {CELLS}xi16=0 --arg @keys.npy --arg @values.npy"
    " --save 0=sums.npy --save 1=counts.npy"
)


@pytest.fixture
def check_scatter(run, tmp_path):
    """Runs a file on values that cancel, whose sums only an exact accumulator gets right."""
    random = np.random.default_rng(1)
    keys = np.tile(random.integers(0, CELLS, 80, dtype=np.int32), 3)
    large = np.float32(random.normal(size=80) * 1e30)
    values = np.concatenate([large, np.float32(random.integers(1, 100, 80)), -large])
    np.save(tmp_path / "keys.npy", keys)
    np.save(tmp_path / "values.npy", values)

    def check(*words):
        run.succeeds(*words, LAUNCH)
        sums = [math.fsum(values[keys == cell]) for cell in range(CELLS)]
        assert np.load(tmp_path / "sums.npy").tolist() == sums
        assert np.array_equal(np.load(tmp_path / "counts.npy"), np.bincount(keys))

    return check


@pytest.mark.parametrize("api", ["level-zero", "vulkan"])
def test_a_bundle_runs(release, check_scatter, api):
    check_scatter(release / f"{api}.gab", "--device", api)


def test_a_cuda_bundle_is_read(release, run, cpu):
    errors = run.fails(release / "cuda.gab", cpu, "--grid 1 --block 1")
    assert "compiled for a cuda device (target 'sm_70')" in errors


@pytest.mark.parametrize("name", ["scatter.mlir", "scatter.mlirbc"])
def test_a_source_compiles_for_a_target_file(release, compiler, check_scatter, cpu, name):
    compiler.succeeds(
        release / name, "--target", release / "target.json", "--reproducible -O0 -o k.gab"
    )
    check_scatter("k.gab", cpu)

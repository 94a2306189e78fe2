"""The older release of Intel's GPU compiler in Debian 12 builds our SPIR-V. Nothing is run."""

import shutil
from itertools import cycle, product
from pathlib import Path

import pytest
from devices import IS_THOROUGH, Refusal
from launch import ROOT, call

CHIPS = {"intel-xe-lp": "tgllp", "intel-xe-hpg": "acm-g10", "intel-xe-hpc": "pvc"}
DEMO_KERNELS = ["sum", "neighbours", "generic-pointer", "half-accumulate", "tallies"]
WHOLE_KERNELS = ["cloud-in-cell", "finite-element", "k-means", "compaction"]
BENCHMARKS = ["sum_f32", "histogram", "scatter_f32", "rows_f16", "rows_bf16", "rows_f32"]
RELAXED = ["--reassociate", "--assume-relaxed"]


def on_some_chip(name, values):
    """Deals the values out among the chips. In a thorough run, each gets them all."""
    pairs = product(values, CHIPS) if IS_THOROUGH else zip(values, cycle(CHIPS))
    return pytest.mark.parametrize((name, "target"), list(pairs))


@pytest.fixture
def build(store, target, tmp_path):
    def compile_for_chip(source, *flags):
        spirv = store.compile(source, target, "--emit", "spirv", *flags)
        ocloc = shutil.which("ocloc")
        assert ocloc, "ocloc is missing: ./dev build installs it"
        options = ["-spirv_input", "-file", spirv, "-device", CHIPS[target], "-out_dir", tmp_path]
        assert "Build succeeded" in call(Path(ocloc), "compile", *options).stdout

    return compile_for_chip


@pytest.mark.parametrize("target", CHIPS)
@pytest.mark.parametrize("example", DEMO_KERNELS)
def test_demo_kernel_builds(build, target, example):
    source = ROOT / "examples" / f"{example}.mlir"
    if example != "sum" or target == "intel-xe-hpc":
        build(source)
        return
    with pytest.raises(Refusal, match=f"f64 arithmetic, which {target} lacks") as refusal:
        build(source)
    assert "gpuatomic.modify addf" in refusal.value.line
    build(source, "--kernel", "gather_flux")


@on_some_chip("example", ["half-accumulate", *WHOLE_KERNELS])
def test_optimised_example_builds(build, example):
    build(ROOT / "examples" / f"{example}.mlir", *RELAXED)


@on_some_chip("kernel", BENCHMARKS)
def test_optimised_benchmark_builds(build, kernel):
    build(ROOT / "bench" / "kernels" / f"{kernel.split('_')[0]}.mlir", "--kernel", kernel, *RELAXED)


@on_some_chip("kernel", ["scatter_f32"])
def test_exact_sum_builds(build, kernel):
    build(ROOT / "bench" / "kernels" / "scatter.mlir", "--kernel", kernel, "--reproducible")

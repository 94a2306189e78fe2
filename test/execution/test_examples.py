"""The kernels in examples/ give the results of examples/problems.py."""

import re
import shlex
import sys
from pathlib import Path

import problems
import pytest
from devices import SUBGROUPS_OF_4, Refusal, on_each_api, on_every_device, only_on
from launch import ROOT, call

EXAMPLES = ROOT / "examples"
on_demo_kernels = pytest.mark.parametrize(
    ("example", "kernel", "problem"),
    problems.demo_kernels(),
    ids=[k for _, k, _ in problems.demo_kernels()],
)


def check(device, example, kernel, problem, *flags):
    bundle = device.compile(EXAMPLES / f"{example}.mlir", "--kernel", kernel, *flags)
    return device.launch(bundle, problem)


@on_every_device
@on_demo_kernels
@pytest.mark.parametrize("flags", [(), ("--atomics", "none")], ids=["native", "loops"])
def test_demo_kernel(device, example, kernel, problem, flags):
    check(device, example, kernel, problem, *flags)


@only_on("intel-as-iris-xe")
@on_demo_kernels
def test_iris_xe_runs_all_but_f64(device, example, kernel, problem):
    if kernel != "sum":
        check(device, example, kernel, problem)
        return
    with pytest.raises(Refusal, match="f64 arithmetic") as refusal:
        check(device, example, kernel, problem)
    assert "gpuatomic.modify addf" in refusal.value.line


@only_on("intel-reporting-less")
@on_demo_kernels
def test_least_device_runs_all_but_64_bits(device, example, kernel, problem):
    if kernel not in ("sum", "tallies"):
        check(device, example, kernel, problem)
        return
    with pytest.raises(Refusal, match=r"64-bit|f64 arithmetic") as refusal:
        check(device, example, kernel, problem)
    assert "gpuatomic.modify" in refusal.value.line


@on_each_api
@pytest.mark.parametrize(
    ("example", "kernel", "make"),
    [
        ("sum", "sum", lambda: problems.total(300_001)),
        ("half-accumulate", "half_accumulate", lambda: problems.half_accumulate(131, (32, 8))),
        ("tallies", "tallies", lambda: problems.tallies(300_001)),
        ("cloud-in-cell", "deposit", lambda: problems.cloud_in_cell(300_001, side=33)),
        ("finite-element", "assemble", lambda: problems.finite_element(277)),
        ("k-means", "update", lambda: problems.k_means(300_001, clusters=11, features=5)),
        ("compaction", "compact", lambda: problems.compaction(300_001)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_optimised_example(device, example, kernel, make):
    check(device, example, kernel, make(), "--reassociate", "--assume-relaxed")


@on_each_api
def test_tables_do_without_64_bit_atomics_in_workgroup_memory(device):
    flags = ["--assume-relaxed", "--atomics", "int64.global"]
    outcome = check(device, "tallies", "tallies", problems.tallies(300_001), *flags)
    assert outcome.variant != "tallies"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.mlir")), ids=lambda path: path.stem)
def test_command_in_header_runs(path, monkeypatch):
    header = re.search(r"//   atomic-run ((?:.*\\\n)*.*)", path.read_text())[1]
    monkeypatch.chdir(ROOT)
    words = shlex.split(header.replace("\\\n//", ""))
    assert call("atomic-run", *words, environment=SUBGROUPS_OF_4).stdout


def test_demo_shows_device_strategy_and_results():
    shown = call(Path(sys.executable), EXAMPLES / "demo.py").stdout
    count = len(problems.demo_kernels())
    for label in ("device", "strategy", "result", "expected"):
        assert len(re.findall(rf"^  {label} +\S", shown, re.MULTILINE)) >= count
    assert f"{count} of {count} kernels" in shown


@only_on("lavapipe")
def test_a_wrong_result_is_noticed(device):
    problem = problems.neighbours("int8")
    problem.expected[0][12] += 1
    with pytest.raises(AssertionError, match="element 12 is 78, not 79"):
        check(device, "neighbours", "neighbours_i8", problem)

"""The benchmark's own machinery: it measures, notices wrong results and writes its report."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import workloads
from devices import SUBGROUPS_OF_4
from launch import ROOT, ToolError, call
from measure import OURS, VULKAN, measure_workload
from report import write_report
from verdicts import compare

NAME = "uncontended/sum of 1,000"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bench")
    options = ["--device", "level-zero", "--folder", folder, "--filter", NAME]
    call(Path(sys.executable), ROOT / "bench" / "run.py", *options)
    return folder


def row_with(ours, theirs, goal, slack_ms=0):
    results = {OURS: {"ms": ours, "variant": "v"}, "CUB": {"ms": theirs}, VULKAN: {"ms": 2 * ours}}
    rivals = [{"name": "CUB", "goal": goal, "slack_ms": slack_ms}]
    return {"group": "contended", "name": "sum", "rivals": rivals, "results": results}


def test_both_contestants_are_timed(measured):
    (path,) = measured.glob("*.json")
    (row,) = json.loads(path.read_text())["rows"]
    assert {name: result["ms"] > 0 for name, result in row["results"].items()} == {
        OURS: True,
        "-O0": True,
    }


def test_a_wrong_result_gets_no_time(measured):
    (workload,) = (workload for workload in workloads.for_cpu() if workload.id == NAME)
    problem = replace(workload.make(), expected={0: np.array([0.5], np.float32)})
    results = measure_workload(replace(workload, rivals=()), problem, measured, "level-zero", False)
    assert list(results[OURS]) == ["error"]
    assert "wrong result" in results[OURS]["error"]


@pytest.mark.parametrize(
    ("ours", "slack_ms", "is_met"), [(1.02, 0, True), (1.04, 0, False), (1.04, 0.05, True)]
)
def test_goal_is_a_ratio_or_a_slack(ours, slack_ms, is_met):
    (comparison,) = compare(row_with(ours, 1, 1 / 1.03, slack_ms))
    assert comparison.is_met == is_met


def test_report_shows_times_and_ratios_without_goals(tmp_path):
    run = {"device": "Some GPU", "rows": [row_with(2, 3, goal=2)]}
    (tmp_path / "gpu.json").write_text(json.dumps(run))
    page = write_report(tmp_path, tmp_path / "docs").read_text()
    assert "| sum | `v` | 2 | `CUB` | 3 | 1.5x |\n" in page
    assert "| contended: sum | 4 | 2x |\n" in page
    assert not re.search(r"\b(goal|met|missed)\b", page, re.I)
    assert "Some GPU" in (tmp_path / "docs" / "benchmark-results.svg").read_text()


def test_report_lists_what_a_run_lacks(tmp_path):
    run = json.loads((ROOT / "bench" / "results" / "gpu.json").read_text())
    run["rows"] = [row for row in run["rows"] if row["name"] != "k-means"]
    (tmp_path / "gpu.json").write_text(json.dumps(run))
    page = write_report(tmp_path, tmp_path / "docs").read_text()
    assert "no recorded time" in page and "examples/k-means" in page


def test_the_manual_shows_the_recorded_results(tmp_path):
    page = write_report(ROOT / "bench" / "results", tmp_path)
    assert page.read_text() == (ROOT / "docs" / page.name).read_text(), "run bench/run.py report"


def test_hardware_report_keeps_what_passed_beside_what_failed(tmp_path):
    """The second build fails, which the sweeps reach and the benchmark does not."""
    command = [ROOT / "bench" / "hardware_report.py", "--quick", "-o", tmp_path / "report.json"]
    with pytest.raises(ToolError, match="status 1"):
        call(
            Path(sys.executable),
            *command,
            environment=SUBGROUPS_OF_4 | {"GPUATOMIC_CPU_FAIL": "build:2"},
        )
    report = json.loads((tmp_path / "report.json").read_text())
    assert report["target"]["api"] == "level-zero"
    for name in ("conformance", "conformance from LLVM IR"):
        output = "\n".join(report["parts"][name]["output"])
        assert report["parts"][name]["status"] == 1 and "asks for this build to fail" in output
    assert report["parts"]["benchmarks"]["rows"][0]["results"][OURS]["ms"] > 0

"""Runs lit, the unit tests and pytest on the build folder, and adds up their results."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
JOBS = str(min(len(os.sched_getaffinity(0)), 8))


def get_commands(reports):
    """Each suite leaves JUnit files in the folder `reports`."""
    return {
        "lit": ["lit-22", "-sv", "-j", JOBS, f"--xunit-xml-output={reports}/a.xml", BUILD / "test"],
        "unit": [
            *["env", f"GTEST_OUTPUT=xml:{reports}/"],
            # One at a time: two runs of one program would pick the same name for their report.
            *["ctest", "--test-dir", BUILD, "--output-on-failure", "--no-tests=error"],
        ],
        "pytest": [sys.executable, "-m", "pytest", "-q", "-n", JOBS, f"--junitxml={reports}/a.xml"],
        "pytorch": [
            *[ROOT / ".toolchain/torch/bin/python", "-m", "pytest", "-q", "test/python/pytorch"],
            f"--junitxml={reports}/a.xml",
        ],
    }


def get_outcome(case):
    tags = {child.tag for child in case}
    if tags & {"failure", "error"}:
        return "failed"
    return "skipped" if "skipped" in tags else "passed"


def run(command, reports):
    status = subprocess.run(command, cwd=ROOT).returncode
    counts = Counter()
    for report in reports.iterdir():
        counts.update(map(get_outcome, ElementTree.parse(report).iter("testcase")))
        report.unlink()
    # A test program that crashes writes no report.
    if status != 0 and not counts["failed"]:
        counts["failed"] = 1
    return counts


def main():
    with tempfile.TemporaryDirectory() as reports:
        suites = {
            name: run(command, Path(reports)) for name, command in get_commands(reports).items()
        }
    print()
    for name, counts in suites.items():
        print(f"{name}:", ", ".join(f"{outcome} {n}" for outcome, n in sorted(counts.items())))
    total = sum(suites.values(), Counter())
    print(f"{total['passed']} passed, {total['failed']} failed, {total['skipped']} skipped")
    return 1 if total["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())

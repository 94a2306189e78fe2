"""atomic-check passes on the CPU devices, catches planted faults, and runs without a compiler."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from conformance import SWEEP, assert_all, check
from launch import ToolError, call, find_tool

ONE_MODULE = r"\.global\.relaxed\.device\.native\.used\.O0$"
NO_COMPILER = {"GPUATOMIC_COMPILER": "/no/such/compiler"}


@pytest.mark.parametrize(
    ("driver", "source"),
    [("intel", "mlir"), ("pocl", "mlir"), ("lavapipe", "mlir"), ("intel", "llvm")],
)
def test_sweep_is_right(driver, source):
    verdicts = check(*SWEEP, "--source", source, driver=driver)
    assert_all(verdicts, "right", ["system scope"] if driver == "lavapipe" else [])
    assert len(verdicts) > 100


def test_tuned_variants_are_launched():
    case = "maximumf.f32.global.relaxed.device.native.unused.O2"
    verdict = check("--full", "--filter", case, driver="lavapipe")[case]
    assert (verdict.status, verdict.variants) == ("right", "cached, private")


@pytest.fixture
def check_with_fault(tmp_path):
    def run(fault, cases):
        script = Path(__file__).with_name("faulty_compiler.py")
        command = shlex.join(map(str, [sys.executable, script, fault, find_tool("atomic-compile")]))
        wrapper = tmp_path / "compiler"
        wrapper.write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        wrapper.chmod(0o755)
        # lavapipe runs eight threads in step, so a race is certain to be lost.
        verdicts = check(
            *("--full", "--filter", f"^({cases}){ONE_MODULE}"),
            driver="lavapipe",
            environment={"GPUATOMIC_COMPILER": str(wrapper)},
        )
        return {".".join(name.split(".")[:2]): verdict for name, verdict in verdicts.items()}

    return run


@pytest.mark.parametrize(
    ("fault", "case", "complaint"),
    [
        ("float-compare", "addf.f32", "edge values: .* it held 0x7f[8c]00001, which no op"),
        ("missing-mask", "addi.i8", "edge values: .* no op addressed it"),
        ("signed-maximum", "maxu.i32", "edge values: .* with the operand 0x80000000 became 0x0"),
        ("non-atomic", "addi.i32", "contention: .* no serial order"),
    ],
)
def test_planted_fault_is_caught(check_with_fault, fault, case, complaint):
    verdicts = check_with_fault(fault, f"{case}|subi.i16")
    assert verdicts[case].status == "wrong"
    assert re.search(complaint, verdicts[case].text)
    assert verdicts["subi.i16"].status == "right"


def test_the_planted_loop_is_right_when_it_compares_bits(check_with_fault):
    assert check_with_fault("bit-compare", "addf.f32")["addf.f32"].status == "right"


def test_an_error_away_from_the_op_is_a_failure_of_that_case_alone(check_with_fault):
    verdicts = check_with_fault("syntax-error", "(and|or|xor)i.i32")
    assert {name: verdict.status for name, verdict in verdicts.items()} == {
        "andi.i32": "right",
        "ori.i32": "right",
        "xori.i32": "failed",
    }


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    cases = r"^add[if]\.[if](16|32)\.global\.relaxed\.(device|system)\.native\.used\.O0"
    check("--full", "--filter", cases, "--prepare", folder, driver="lavapipe")
    return folder


def test_prepared_folder_runs_without_a_compiler(prepared):
    verdicts = check("--prepared", prepared, driver="lavapipe", environment=NO_COMPILER)
    assert len(verdicts) == 8
    for name, verdict in verdicts.items():
        assert verdict.status == ("refused" if ".system." in name else "right")
    assert len(check("--prepared", prepared, "--filter", "f16", driver="lavapipe")) == 2


def cut_module(folder):
    module = folder / "module0.gab.z"
    module.write_bytes(module.read_bytes()[:-9])


def raise_version(folder):
    manifest = folder / "suite.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "version": 1000}))


def rename_case(folder):
    manifest = folder / "suite.json"
    manifest.write_text(manifest.read_text().replace("addi.", "divi."))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (cut_module, "is damaged"),
        (raise_version, "another version"),
        (rename_case, "expected the name of a case"),
    ],
)
def test_damaged_folder_is_refused(prepared, tmp_path, damage, message):
    damage(shutil.copytree(prepared, tmp_path / "copy"))
    with pytest.raises(ToolError, match=f"status 1: .*{message}"):
        call("atomic-check", "--prepared", tmp_path / "copy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--filter (", "--filter '.': parentheses"),
        ("--filter divi --target sm_90 --prepare DIR", "no case matches 'divi'"),
        ("--target sm_90 --prepare DIR", "set GPUATOMIC_COMPILER"),
        ("--target sm_90 --device vulkan", "code for cuda cannot run on vulkan"),
        ("--target sm_90 --prepare /dev/null", "cannot make the folder"),
        ("--prepared DIR --quick", "does not go with"),
        ("--prepared DIR", "suite.json"),
    ],
)
def test_bad_request_names_its_cause(tmp_path, arguments, message):
    words = [tmp_path if word == "DIR" else word for word in arguments.split()]
    with pytest.raises(ToolError, match=f"status 1: .*{message}"):
        call("atomic-check", *words, environment=NO_COMPILER)

"""Sources and bundles from wherever a user keeps them."""

import json
import re

import pytest

ADD = "--kernel add --grid 2 --block 2 --arg 1xi32=0 --arg 4xi32=1,2,3,4 --print 0"


def test_the_default_device_is_named(run, source):
    done = run.succeeds(source, ADD)
    assert done.stdout == "10\n"
    assert re.match(r"device: \S+:\d+ ", done.stderr)


def test_windows_text_on_standard_input(run, source, cpu):
    text = "// 合計\n" + source.read_text()
    saved = text.replace("\n", "\r\n").encode("utf-8-sig")
    assert run.succeeds("-", cpu, ADD, stdin=saved).stdout == "10\n"


def test_a_bundle_in_a_pipe_needs_no_compiler(run, bundle, cpu):
    done = run.succeeds(
        "/dev/stdin", cpu, ADD, stdin=bundle.read_bytes(), env={"GPUATOMIC_COMPILER": "missing"}
    )
    assert done.stdout == "10\n"


def test_compile_flags_reach_the_compiler(run, source, cpu):
    done = run.succeeds(source, cpu, ADD, "-O0 --explain --atomics none --verbose")
    assert re.search(r"kernels.mlir:\d+:\d+: remark: addi", done.stderr)
    assert "variant: add\n" in done.stderr


@pytest.mark.parametrize("placement", ["shared", "host"])
def test_placements(run, bundle, cpu, placement):
    assert run.succeeds(bundle, cpu, ADD, "--placement", placement).stdout == "10\n"


def test_a_printed_target_compiles_for_its_device(run, compiler, source, cpu, tmp_path):
    printed = run.succeeds(cpu, "--print-target --atomics add.f32.global").stdout
    assert list(json.loads(printed)["atomics"]) == ["add.f32.global"]
    # As PowerShell's `>` saves it.
    (tmp_path / "device.json").write_text(printed, encoding="utf-16", newline="\r\n")
    compiler.succeeds(source, "--kernel add --target device.json -o add.gab")
    assert run.succeeds("add.gab", cpu, ADD).stdout == "10\n"

"""An older LLVM reads what the compiler makes of its own IR, and its back end compiles that."""

import re

import pytest
from test_existing_builds import BUILD, CUDA, ROOT, run

EXAMPLES = ROOT / "examples" / "llvm"
COMPILER = BUILD / "bin" / "atomic-compile"
VERSIONS = [15, 16, 19]
LANGUAGES = {
    "cl": ("intel-xe-hpc", ["--target=spir64", "-cl-std=CL2.0"]),
    "cu": (
        "sm_80",
        [
            *("--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib"),
            *("-Xclang", "-target-feature", "-Xclang", "+ptx70", "-Wno-unknown-cuda-version"),
            *("-include", EXAMPLES / "prelude.cuh"),
        ],
    ),
}
FLAGS = ["--emit=llvm", "--cuda-atomics", "--reassociate", "--assume-disjoint"]


def assert_read(version, ir):
    assert run(f"llvm-as-{version}", ir, "-o", ir.with_suffix(".again.bc")).stderr == ""
    if "nvptx64" not in ir.read_text():
        return
    ptx = ir.with_suffix(".ptx")
    run(f"llc-{version}", ir, "-mcpu=sm_80", "-mattr=+ptx70", "-o", ptx)
    assert ".entry" in ptx.read_text() and ".extern .func" not in ptx.read_text()
    run(CUDA / "bin" / "ptxas", ptx, "-arch=sm_80", "-o", "/dev/null")


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("language", LANGUAGES)
def test_output_is_for_the_llvm_of_the_input(tmp_path, version, language):
    target, options = LANGUAGES[language]
    # Bitcode and text show their version in different ways.
    for name, form in [("histogram", "-c"), ("particles", "-S"), ("queue", "-c")]:
        ir, output = tmp_path / "in", tmp_path / f"{name}.ll"
        source = EXAMPLES / f"{name}.{language}"
        run(f"clang-{version}", source, *options, "-O2", "-g", form, "-emit-llvm", "-o", ir)
        done = run(COMPILER, ir, "--target", target, *FLAGS, "--explain", "-o", output)
        assert re.search(rf"{name}.{language}:\d+:\d+: remark: ", done.stderr)
        assert_read(version, output)


@pytest.mark.parametrize("version", VERSIONS)
def test_version_can_be_named(tmp_path, version):
    for language, (target, options) in LANGUAGES.items():
        ir, output = tmp_path / "new.bc", tmp_path / "old.ll"
        source = EXAMPLES / f"histogram.{language}"
        run("clang-22", source, *options, "-O2", "-g", "-c", "-emit-llvm", "-o", ir)
        for file in ir, ROOT / "examples" / "cloud-in-cell.mlir":
            flags = ["--target", target, *FLAGS, f"--llvm-version={version}"]
            run(COMPILER, file, *flags, "-o", output)
            assert_read(version, output)


def test_bitcode_is_written_where_it_can_be_read(tmp_path):
    output = tmp_path / "out.bc"
    command = [COMPILER, EXAMPLES / "sum.spir.ll", "--target=intel-xe-hpc", "-o", output]
    run(*command, "--llvm-version=22")
    assert "define" in run("llvm-dis-22", output, "-o", "-").stdout
    written = output.read_bytes()
    assert "LLVM 19 cannot read" in run(*command, "--llvm-version=19", status=1).stderr
    assert "must be 15 or more" in run(*command, "--llvm-version=14", status=1).stderr
    assert output.read_bytes() == written

"""The kernels in examples/llvm/ run right, whether written in LLVM IR, OpenCL C or CUDA."""

import os
import re
import shlex
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import problems
import pytest
from devices import Refusal, only_on
from launch import ROOT, Problem, call, find_tool
from test_intel_compiler import CHIPS

EXAMPLES = ROOT / "examples" / "llvm"
CLANG_FLAGS = {
    ".cl": ["--target=spirv64", "-cl-std=CL2.0"],
    ".cu": [
        *("--cuda-device-only", "--cuda-gpu-arch=sm_70", "-nocudainc", "-nocudalib"),
        *("-Wno-unknown-cuda-version", "-include", EXAMPLES / "prelude.cuh"),
    ],
}
LOOPS = ("--atomics", "none")

# PoCL takes seconds to build a module, so it gets one level.
on_both_triples = pytest.mark.parametrize(
    ("device", "level"),
    [*product(["intel", "level-zero-gpu", "cuda"], ["-O0", "-O2"]), ("pocl", "-O2")],
    indirect=["device"],
)


def run_clang(device, name, *flags):
    """Gives the IR of an example in the device's language. The store keeps it for a replay."""
    source = EXAMPLES / (name + (".cu" if device.driver.api == "cuda" else ".cl"))
    output = device.store.folder / f"{source.name}{''.join(flags)}.ll"
    if not device.store.can_compile:
        return output.read_text()
    clang = shutil.which("clang-22")
    assert clang, "clang-22 is missing: ./dev build installs it"
    options = [*CLANG_FLAGS[source.suffix], *flags, "-S", "-emit-llvm", "-o", "-"]
    text = call(Path(clang), source, *options).stdout
    output.write_text(text)
    return text


def with_sizes(problem, *positions):
    """Follows each of these arrays by its sizes, the contiguous one first, as Julia does."""
    arguments = []
    for position, argument in enumerate(problem.arguments):
        arguments.append(argument)
        if position in positions:
            arguments += [f"i64={size}" for size in reversed(argument.shape)]
    return Problem(arguments, problem.grid, problem.block, problem.expected)


def half_accumulate():
    problem = problems.half_accumulate(side=50)
    problem.arguments = [*problem.arguments, "i64=50"]
    return problem


DEMO_KERNELS = {
    "sum": ("sum", with_sizes(problems.total(10_000), 0, 1)),
    "gather_flux": ("sum", with_sizes(problems.gather_flux(), 0, 1, 2)),
    "neighbours_i8": ("neighbours", with_sizes(problems.neighbours(np.int8), 0)),
    "neighbours_i16": ("neighbours", with_sizes(problems.neighbours(np.int16), 0)),
    "neighbours_f16": ("neighbours", with_sizes(problems.neighbours(np.float16), 0)),
    "generic_pointer": ("generic-pointer", problems.generic_pointer()),
    "half_accumulate": ("half-accumulate", half_accumulate()),
    "tallies": ("tallies", problems.tallies()),
}


def check_demo_kernel(device, kernel, *flags):
    example, problem = DEMO_KERNELS[kernel]
    triple = "nvptx" if device.driver.api == "cuda" else "spir"
    bundle = device.compile(EXAMPLES / f"{example}.{triple}.ll", "--kernel", kernel, *flags)
    device.launch(bundle, problem)


@only_on("intel", "level-zero-gpu")
@pytest.mark.parametrize("kernel", DEMO_KERNELS)
@pytest.mark.parametrize("flags", [(), LOOPS], ids=["native", "loops"])
def test_demo_kernel_runs_through_level_zero(device, kernel, flags):
    check_demo_kernel(device, kernel, *flags)


@only_on("cuda")
@pytest.mark.parametrize("kernel", ["generic_pointer", "half_accumulate"])
@pytest.mark.parametrize(
    "flags", [(), LOOPS, ("--reassociate", "--assume-relaxed")], ids=["native", "loops", "relaxed"]
)
def test_demo_kernel_runs_on_nvidia(device, kernel, flags):
    check_demo_kernel(device, kernel, *flags)


@only_on("intel-reporting-less")
@pytest.mark.parametrize("kernel", ["neighbours_f16", "half_accumulate", "generic_pointer"])
def test_least_device_runs_f16_and_generic_pointers(device, kernel):
    check_demo_kernel(device, kernel)


@only_on("intel-reporting-less")
@pytest.mark.parametrize(("kernel", "atomic"), [("sum", "fadd"), ("tallies", "fetch_add_8")])
def test_least_device_refuses_64_bits_at_their_line(device, kernel, atomic):
    with pytest.raises(Refusal, match=f"lacks \\(in function '{kernel}'\\)") as refusal:
        check_demo_kernel(device, kernel)
    assert atomic in refusal.value.line


@pytest.mark.parametrize("target", ["intel-xe-lp", "intel-xe-hpc"])
@pytest.mark.parametrize("example", ["neighbours", "generic-pointer", "half-accumulate", "tallies"])
def test_intel_compiler_builds_demo_kernel(store, tmp_path, target, example):
    spirv = store.compile(EXAMPLES / f"{example}.spir.ll", target, "--emit", "spirv")
    options = ["-spirv_input", "-file", spirv, "-device", CHIPS[target], "-out_dir", tmp_path]
    assert "Build succeeded" in call(Path(shutil.which("ocloc")), "compile", *options).stdout


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.spir.ll")), ids=lambda path: path.stem)
def test_command_in_header_runs(path, monkeypatch):
    header = re.search(r";   atomic-run ((?:.*\\\n)*.*)", path.read_text())[1]
    monkeypatch.chdir(ROOT)
    assert call("atomic-run", *shlex.split(header.replace("\\\n;", ""))).stdout


@only_on("intel")
@pytest.mark.parametrize(
    ("example", "kernel", "problem"),
    [
        ("neighbours", "neighbours_f16", with_sizes(problems.neighbours(np.float16), 0)),
        ("tallies", "tallies", problems.tallies()),
        ("generic-pointer", "generic_pointer", with_sizes(problems.generic_pointer(), 0, 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_mlir_comes_out_as_llvm_ir(device, example, kernel, problem):
    text = device.compile(ROOT / "examples" / f"{example}.mlir", "--emit", "llvm").read_text()
    assert f"define spir_kernel void @{kernel}(" in text
    bundle = device.compile(text, "--kernel", kernel, "-O0")
    # The weights follow the size of the counts.
    expected = {2 * position: array for position, array in problem.expected.items()}
    device.launch(bundle, Problem(problem.arguments, problem.grid, problem.block, expected))


@pytest.fixture
def compile_example(device, level):
    return lambda name, *flags: device.compile(run_clang(device, name, level, "-g"), *flags)


@on_both_triples
def test_histogram(device, compile_example):
    data = (problems.uniform_keys(100_003, 256) ** 2 // 256).astype(np.uint8)
    bins = np.bincount(data, minlength=256).astype(np.int32)
    arguments = [np.zeros_like(bins), data, f"i32={data.size}"]
    device.launch(compile_example("histogram"), Problem(arguments, [7], [100], {0: bins}))


@on_both_triples
def test_particles(device, compile_example):
    count, cells = 5003, 11
    energies = problems.uniform_keys(count, 1000).astype(np.float64)
    # The counters start just under 2^32, so that a 32-bit add would lose the carry.
    start = np.full(cells, 2**32 - 100, np.int64)
    deposits, visits = np.zeros(cells), start.copy()
    for particle, first_energy in enumerate(energies):
        cell, energy = particle % cells, first_energy
        while energy >= 1:
            energy /= 2
            deposits[cell] += energy
            visits[cell] += 1
            cell = (5 * cell + 1) % cells
    arguments = [np.zeros(cells), start, energies, f"i32={count}", f"i32={cells}"]
    problem = problems.one_thread_each(count, arguments, deposits, visits)
    device.launch(compile_example("particles", "--reassociate", "--assume-relaxed"), problem)


@on_both_triples
def test_queue(device, compile_example):
    groups, threads = 32, 64
    count = groups * threads
    arguments = [np.zeros(size, np.int32) for size in (count, count, count + 1, 1, 1)]
    pushed = np.arange(1, count + 1, dtype=np.int32)
    expected = {1: pushed, 4: np.array([count], np.int32)}
    problem = Problem(arguments, [groups], [threads], expected, unordered=frozenset({1}))
    outputs = device.launch(compile_example("queue"), problem, read=[0, 3]).outputs
    popped, items, (head,) = outputs[0], outputs[1], outputs[3]
    # The thread that pushed first finds its own item ready, if no other has taken it.
    assert head > 0
    assert np.array_equal(popped[:head], items[:head])
    assert not popped[head:].any()


def test_walkthrough_in_docs_runs(tmp_path):
    page = (ROOT / "docs" / "llvm-ir.md").read_text()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = "".join(re.findall(r"```bash\n(.*?)```", page, re.DOTALL))
    path = f"{find_tool('atomic-run').parent}{os.pathsep}{os.environ['PATH']}"
    command = f"cd {shlex.quote(str(tmp_path))}\n{script}"
    shown = call(Path("/bin/sh"), "-ec", command, environment={"PATH": path})
    # Particles of energy 8, 4, 2 and 1 start in cells 0, 1, 2 and 0, and cell 2 leads to itself.
    assert [float(number) for number in shown.stdout.split()] == [6.5, 5, 1.5, 4, 4, 2]
    assert "red.relaxed.gpu.global.add.f64" in (tmp_path / "particles.ptx").read_text()

"""Real drivers build our code and accept its launches. Nothing executes."""

import json
import sys
from importlib import import_module
from itertools import cycle, product

import problems
import pytest
from c_kernels import run_clang, write_c_kernel
from conformance import SWEEP, check
from devices import IS_THOROUGH, Refusal, assert_remarks, list_variants
from idle_gpus import INTEL, MESA, WITH_LOCK
from kernels import spell_argument, write_kernel, zeros
from launch import ROOT, Problem, ToolError, find_tool

GPUS = INTEL | (MESA if IS_THOROUGH else {})
RELAXED = ["--reassociate", "--assume-relaxed"]
TUNED = {
    "sum": ("sum", lambda: problems.total(300_001)),
    "tallies": ("tallies", lambda: problems.tallies(300_001)),
    "cloud-in-cell": ("deposit", lambda: problems.cloud_in_cell(300_001, side=33)),
    "finite-element": ("assemble", lambda: problems.finite_element(277)),
    "k-means": ("update", lambda: problems.k_means(300_001, clusters=11, features=5)),
    "compaction": ("compact", lambda: problems.compaction(300_001)),
}


def on_some_gpu(values):
    """Deals the values out among the GPUs. In a thorough run, each gets them all."""
    pairs = product(values, GPUS) if IS_THOROUGH else zip(values, cycle(reversed(GPUS)))
    return pytest.mark.parametrize(("value", "name"), list(pairs))


def launch(gpu, bundle, arguments, grid, block):
    spelt = [spell_argument(value, arguments) for value in arguments.values()]
    return gpu.launch(bundle, Problem(spelt, [grid], [block]))


def launch_example(store, gpu, example, kernel, problem, *flags):
    """The one refusal allowed is for a type that the device lacks."""
    source = ROOT / "examples" / f"{example}.mlir"
    try:
        bundle = store.compile(source, gpu.get_target(), "--kernel", kernel, *flags)
    except Refusal as refusal:
        assert "f64 arithmetic" in refusal.reason and not json.loads(gpu.get_target())["f64"]
        return None, None
    return bundle, gpu.launch(bundle, problem)


@pytest.mark.parametrize("preset", INTEL)
def test_preset_is_what_the_driver_reports(preset):
    sys.path.insert(0, str(find_tool("..") / "python"))
    described = json.loads(import_module("gpuatomic._core").describe_target(preset))
    assert json.loads(INTEL[preset].get_target()) | {"name": preset} == described


@on_some_gpu(range(len(problems.demo_kernels())))
def test_example_launches(store, value, name):
    example, kernel, problem = problems.demo_kernels()[value]
    bundle, entry = launch_example(store, GPUS[name], example, kernel, problem)
    assert not bundle or entry.startswith(kernel)


@on_some_gpu(TUNED)
def test_tuned_form_launches(store, value, name):
    kernel, make = TUNED[value]
    bundle, entry = launch_example(store, GPUS[name], value, kernel, make(), *RELAXED)
    # The runtime would take the plain form if the driver refused the tuned one.
    assert not bundle or not list_variants(bundle) or entry in list_variants(bundle)


@pytest.mark.parametrize(
    ("name", "language"),
    [
        *product(GPUS, ["mlir"]),
        *product(INTEL if IS_THOROUGH else ["intel-xe-lp", "intel-xe3p"], ["llvm"]),
    ],
)
def test_sweep_launches_or_is_refused_at_its_line(name, language, tmp_path):
    gpu = GPUS[name]
    (tmp_path / "target.json").write_text(gpu.get_target())
    check(*SWEEP, "--source", language, "--target", tmp_path / "target.json", "--prepare", tmp_path)
    verdicts = check("--prepared", tmp_path, "--device", gpu.api, under=gpu)
    # Since nothing executes, a case that was launched is judged wrong.
    launched = [verdict for verdict in verdicts.values() if verdict.status in ("right", "wrong")]
    assert not {n: v for n, v in verdicts.items() if v.status not in ("right", "wrong", "refused")}
    assert len(launched) > len(verdicts) / 2


COUNT = """
    %t = gpu.thread_id x
    %key = memref.load %keys[%i]
    memref.store %key, %tile[%t]
    gpu.barrier
    %u = arith.xori %t, `1` : index
    %other = memref.load %tile[%u]
    %bin = arith.index_cast %other : i32 to index
    %0 = gpuatomic.modify addi `1 : i64`, %bins[%bin]"""


@pytest.mark.parametrize("preset", WITH_LOCK)
def test_table_beside_half_of_the_workgroup_memory(store, preset):
    arguments = {"bins": zeros("i64", 256), "keys": zeros("i32", 1 << 18)}
    bundle = store.compile(write_kernel(COUNT, arguments, workgroup={"tile": "8192xi32"}), preset)
    assert launch(INTEL[preset], bundle, arguments, 1024, 256) == "test_private"


@pytest.mark.parametrize(
    "use", ["ATOMIC(add, &wide, 1)", "work_group_reduce_add(i)", "work_group_scan_inclusive_add(i)"]
)
def test_table_leaves_the_driver_its_own_memory(open_device, store, use):
    body = f"""
        local int tile[12400];
        local long wide;
        tile[get_local_id(0)] = keys[i] + {use};
        barrier(CLK_LOCAL_MEM_FENCE);
        ATOMIC(add, bins + tile[keys[i]], 1);"""
    arguments = {"bins": zeros("i32", 256), "keys": zeros("i32", 1 << 18)}
    flags = ["-cl-std=CL2.0", "-O2", "-S", "-emit-llvm", "--target=spirv64"]
    source = run_clang(open_device("intel"), write_c_kernel(body, arguments), ".cl", flags)
    bundle = store.compile(source, "intel-xe-hpg")
    assert_remarks(bundle, "a window in workgroup memory")
    assert launch(INTEL["intel-xe-hpg"], bundle, arguments, 256, 1024).startswith("test")


@pytest.mark.parametrize("preset", ["intel-xe-hpg", "intel-xe3p"])
def test_bundle_needs_only_the_subnormals_that_it_asked_for(store, preset):
    arguments = {"total": zeros("f32")}
    add = "%0 = gpuatomic.modify addf `1.0 : f32`, %total[`0`]"
    plain, strict = (
        store.compile(write_kernel(add + clause, arguments), "intel-xe-lp", "-O0")
        for clause in ("", " subnormals(preserve)")
    )
    assert launch(INTEL[preset], plain, arguments, 1, 1) == "test"
    with pytest.raises(ToolError, match=r"subnormals in the atomic add\.f32\.global"):
        launch(INTEL[preset], strict, arguments, 1, 1)


@pytest.mark.parametrize("preset", ["intel-xe-lp", "intel-xe-hpg"])
def test_division_is_built_correctly_rounded(store, preset, tmp_path):
    body = """
        %x = memref.load %cells[%i]
        %root = math.sqrt %x : f32
        %ratio = arith.divf %x, %root : f32
        memref.store %ratio, %cells[%i]"""
    arguments = {"cells": zeros("f32")}
    gpu = INTEL[preset].with_settings(IGC_ShaderDumpEnable="1", IGC_DumpToCustomDir=f"{tmp_path}/")
    launch(gpu, store.compile(write_kernel(body, arguments), preset), arguments, 1, 1)
    options = "".join(path.read_text() for path in tmp_path.glob("*_options.txt"))
    assert "-cl-fp32-correctly-rounded-divide-sqrt" in options


def test_arc_a_allocates_past_4_gib(store):
    arguments = {"cells": zeros("i8")}
    bundle = store.compile(
        write_kernel("memref.store `1 : i8`, %cells[%i]", arguments), "intel-xe-hpg"
    )
    problem = Problem([f"{(4 << 30) + 4096}xi8=0"], [1], [1])
    assert INTEL["intel-xe-hpg"].launch(bundle, problem) == "test"


def test_memory_of_a_generic_pointer_to_doubles_is_tested(tmp_path):
    """The quick sweep has no such case."""
    cases = ["--source", "llvm", "--filter", r"^addf\.f64\.generic\..*native.*O0"]
    check(*cases, "--target", "intel-xe2", "--prepare", tmp_path)
    verdicts = check("--prepared", tmp_path, under=INTEL["intel-xe2"])
    assert {verdict.status for verdict in verdicts.values()} <= {"right", "wrong"}

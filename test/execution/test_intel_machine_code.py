"""Intel's compiler makes of our code what the manual promises. It is read, and nothing executes."""

import re

import pytest
from c_kernels import run_clang
from devices import IS_THOROUGH
from idle_gpus import INTEL, WITH_LOCK, disassemble
from kernels import write_kernel, zeros
from launch import ROOT, call

LOCAL = "#gpu.address_space<workgroup>"
CELLS = 1024


@pytest.fixture
def build(store):
    return lambda preset, source, *flags: disassemble(
        preset, store.compile(source, preset, "--emit", "spirv", *flags)
    )


def read_support(preset):
    """Gives the manual's entry for each op, type and memory. Of like ops, one may stand for all."""
    page = (ROOT / "docs" / "support.md").read_text()
    (section,) = (part for part in page.split("\n## ") if f"`{preset}`" in part.partition("\n")[0])
    entries = {}
    for line in section.splitlines():
        head, *cells = [cell.strip(" `") for cell in line.strip("|").split("|")]
        if head == "Op":
            types = cells
        elif cells and head != "---":
            for verb in head.split()[: None if IS_THOROUGH else 1]:
                for element, cell in zip(types, cells, strict=True):
                    entries[verb, element, "global"] = cell.split(" / ")[0]
                    entries[verb, element, "workgroup"] = cell.split(" / ")[-1]
    return {case: entry for case, entry in entries.items() if entry != "no"}


def write_case(verb, element, memory):
    """Each thread has an address of its own, so that the driver combines nothing."""
    buffer = f"memref<?x{element}>"
    array = f"memref<{CELLS}x{element}, {LOCAL}>"
    cell = f"%cells[%k] : {element}, {array if memory == 'workgroup' else buffer}"
    region = f"^bb0(%x: {element}): gpuatomic.yield %v : {element}"
    op = {
        "load": f"%r = gpuatomic.load {cell}",
        "store": f"gpuatomic.store %v, {cell}\n%r = memref.load %values[%k] : {buffer}",
        "compare_exchange": f"%r, %ok = gpuatomic.compare_exchange %v, %w, {cell}",
        "update": f"%r = gpuatomic.update {cell} {{ {region} }}",
    }.get(verb, f"%r = gpuatomic.modify {verb} %v, {cell}")
    cells = f") workgroup(%cells: {array}" if memory == "workgroup" else f", %cells: {buffer}"
    return f"""gpu.func @{verb}_{element}_{memory}(
        %keys: memref<?xindex>, %values: {buffer}{cells}) kernel {{
        %i = gpu.thread_id x
        %k = memref.load %keys[%i] : memref<?xindex>
        %v = memref.load %values[%i] : {buffer}
        %w = memref.load %values[%k] : {buffer}
        {op}
        memref.store %r, %values[%i] : {buffer}
        gpu.return
    }}"""


def classify(code):
    if code.takes_lock():
        return "lock"
    return "loop" if code.has_loop() else f"{len(code.list_atomics())} atomic"


@pytest.mark.parametrize("preset", INTEL)
def test_support_table_agrees_with_the_machine_code(build, preset):
    entries = read_support(preset)
    source = "gpu.module @kernels {\n" + "\n".join(write_case(*case) for case in entries) + "}"
    built = build(preset, source, "-O0")
    found = {case: classify(built["_".join(case)]) for case in entries}
    forms = {"native": "1 atomic", "word": "1 atomic", "lock": "lock"}
    assert found == {case: forms.get(entry, "loop") for case, entry in entries.items()}


PASS_MESSAGE = """
    %t = gpu.thread_id x
    %other = arith.xori %t, `32` : index
    %v = memref.load %out[%t]
    memref.store %v, %data[%t]
    gpuatomic.store `1 : i32`, %flag[%t] scope(workgroup) order(release)
    %seen = gpuatomic.load %flag[%other] scope(workgroup) order(acquire)
    %at = arith.index_cast %seen : i32 to index
    %got = memref.load %data[%at]
    memref.store %got, %out[%t]"""
PASS_MESSAGE_IN_C = """
    kernel void test(global int *{far}, global int *out) {{
      local int {near}[64];
      size_t t = get_local_id(0);
      data[t] = out[t];
      __scoped_atomic_store_n(flag + t, 1, __ATOMIC_RELEASE, __MEMORY_SCOPE_WRKGRP);
      int at = __scoped_atomic_load_n(flag + (t ^ 32), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP);
      out[t] = data[at];
    }}"""


@pytest.mark.parametrize("preset", INTEL)
@pytest.mark.parametrize("language", ["mlir", "llvm"])
@pytest.mark.parametrize(("near", "far"), [("flag", "data"), ("data", "flag")])
def test_order_fences_the_other_memory(open_device, build, preset, language, near, far):
    if language == "mlir":
        arguments = {far: zeros("i32"), "out": zeros("i32")}
        source = write_kernel(PASS_MESSAGE, arguments, workgroup={near: "64xi32"})
    else:
        flags = ["-cl-std=CL2.0", "-O2", "-S", "-emit-llvm", "--target=spirv64"]
        source = run_clang(
            open_device("intel"), PASS_MESSAGE_IN_C.format(near=near, far=far), ".cl", flags
        )
    data, flag = ("workgroup", "global") if near == "data" else ("global", "workgroup")
    messages = ", ".join(build(preset, source)["test"].list_messages())
    steps = [
        f"store {data}",
        f"fence {data}",
        f"atomic {flag}",
        f"atomic {flag}",
        f"fence {data}",
        f"load {data}",
    ]
    assert re.search(".*".join(steps), messages), messages


@pytest.mark.parametrize("preset", WITH_LOCK)
@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("examples/tallies.mlir", ["--assume-relaxed"]),
        ("bench/kernels/scatter.mlir", ["--kernel", "scatter_f32", "--reproducible"]),
    ],
)
def test_optimiser_moves_nothing_under_the_lock(build, preset, source, flags):
    built = build(preset, ROOT / source, *flags)
    assert any("atomic workgroup" in code.list_messages() for code in built.values())
    assert not [entry for entry, code in built.items() if code.takes_lock()]


def test_known_block_size_reaches_the_driver(store):
    source = write_kernel("", {"cells": zeros("i32")})
    source = source.replace(
        " kernel {", " kernel attributes {known_block_size = array<i32: 16, 4, 2>} {"
    )
    spirv = store.compile(source, "intel-xe3", "--emit", "spirv")
    assert "LocalSize 16 4 2" in call(ROOT / ".toolchain/main/bin/spirv-dis", spirv).stdout
    assert (
        "!{i32 16, i32 4, i32 2}"
        in store.compile(source, "intel-xe3", "--emit", "llvm").read_text()
    )

"""Every well-typed atomic of the memref dialect compiles, in global and in workgroup memory."""

import json
import subprocess
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / ".toolchain" / "main" / "bin"
INTEGERS, FLOATS = ["i8", "i16", "i32", "i64"], ["f16", "bf16", "f32", "f64"]
KINDS = [
    ("addi andi ori xori maxs maxu mins minu muli", INTEGERS),
    ("addf mulf maximumf minimumf maxnumf minnumf", FLOATS),
    ("assign generic", INTEGERS + FLOATS),
]
CELLS = [
    (kind, element, space)
    for kinds, elements in KINDS
    for kind in kinds.split()
    for element in elements
    for space in ("global", "workgroup")
]

FLOAT_ATOMICS = [f"{op}.f{bits}" for op in ("add", "minmax") for bits in (16, 32, 64)]
RICH_VULKAN = {"format": 1, "api": "vulkan", "version": 15, "f16": True, "f64": True}
RICH_VULKAN["atomics"] = dict.fromkeys(["int64", *FLOAT_ATOMICS], "native")


def write_kernel(kind, element, space):
    buffer = f"memref<64x{element}>"
    shared = f"memref<64x{element}, #gpu.address_space<workgroup>>"
    cell, memref = ("%cells[%j]", buffer) if space == "global" else ("%tile[%j]", shared)
    op = f"memref.atomic_rmw {kind} %v, {cell} : ({element}, {memref}) -> {element}"
    if kind == "generic":
        op = f"""memref.generic_atomic_rmw {cell} : {memref} {{
          ^bb0(%current: {element}):
            %new = arith.mul{"i" if element in INTEGERS else "f"} %current, %v : {element}
            memref.atomic_yield %new : {element}
          }}"""
    return f"""
      gpu.func @{kind}_{element}_{space}(%cells: {buffer}, %values: {buffer})
          {f"workgroup(%tile: {shared})" if space == "workgroup" else ""} kernel {{
        %i = gpu.thread_id x
        %j = gpu.block_id x
        %v = memref.load %values[%i] : {buffer}
        %old = {op}
        memref.store %old, %values[%i] : {buffer}
        gpu.return
      }}"""


@pytest.fixture
def compile_all(compiler):
    source = "gpu.module @kernels {" + "".join(write_kernel(*cell) for cell in CELLS) + "}"
    return lambda target, form: compiler.succeeds(
        f"- --target {target} --emit {form} -o out", stdin=source.encode()
    )


def call(folder, tool, *arguments):
    return subprocess.check_output([TOOLS / tool, *arguments, "out"], cwd=folder, text=True)


@pytest.mark.parametrize(
    ("target", "rules"), [("intel-xe-hpc", "spv1.3"), ("vulkan.json", "vulkan1.2")]
)
def test_to_spirv(compile_all, tmp_path, target, rules):
    (tmp_path / "vulkan.json").write_text(json.dumps(RICH_VULKAN))
    compile_all(target, "spirv")
    call(tmp_path, "spirv-val", "--target-env", rules)
    functions = call(tmp_path, "spirv-dis").split("OpFunctionEnd")
    assert sum("OpAtomic" in function for function in functions) == 152


@pytest.mark.parametrize("chip", ["sm_60", "sm_90"])
def test_to_ptx(compile_all, tmp_path, chip):
    compile_all(chip, "ptx")
    call(tmp_path, "ptxas", f"-arch={chip}", "-O0")
    entries = (tmp_path / "out").read_text().split(".entry")
    assert sum("atom." in entry for entry in entries) == 152

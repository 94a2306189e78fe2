"""The exported SPIR-V patterns, in examples/embedding as built against the installed package."""

import hashlib
import json
import os
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from test_install import ROOT, build_project, prefix  # noqa: F401
from test_install import run as succeeds

EXAMPLE = ROOT / "examples" / "embedding"
TOOLCHAIN = ROOT / ".toolchain" / "main"
THREADS, CELLS = 64, 5
HITS = np.bincount(np.arange(THREADS) % CELLS)
FLAVOURS = ["kernel", "shader"]
SCALARS = {"i": "i{}", "f": "f{}", "c": "complex<f{}>"}

RICH_ENVIRONMENTS = {
    "kernel": "v1.2, [Kernel, Addresses, Linkage, Int8, Int16, Int64, Int64Atomics, Float16,"
    " Float64], []",
    "shader": "v1.5, [Shader, Int8, Int16, Int64, Int64Atomics, Float16, Float64,"
    " StorageBuffer8BitAccess, StorageBuffer16BitAccess], [SPV_KHR_storage_buffer_storage_class]",
}


def spell(array):
    bits = 8 * array.itemsize // (2 if array.dtype.kind == "c" else 1)
    return SCALARS[array.dtype.kind].format(bits)


def wrap_in_bundle(code, target, buffers):
    """Writes the bundle of a kernel `tally` that takes one pointer for each buffer."""
    parameters = [
        {"kind": "memref", "type": spell(b), "sizes": [b.size], "strides": [], "whole_words": True}
        for b in buffers
    ]
    step = {
        "entry": "tally",
        "grid": ["1"] * 3,
        "block": [str(THREADS), "1", "1"],
        "arguments": [
            {"pointer": True, "bytes": 8, "value": f"(address {k})"} for k in range(len(buffers))
        ],
    }
    kernel = {"name": "tally", "parameters": parameters, "requirements": [], "scratch": []}
    kernel |= {"passes": "1", "variants": [{"conditions": [], "step": step}], "after": []}
    manifest = json.dumps({"target": target, "kernels": [kernel], "explanations": []}).encode()
    data = b"\x89GAB\r\n\x1a\n" + struct.pack("<IIQ", 1, len(manifest), len(code)) + manifest + code
    return data + hashlib.sha256(data).digest()


@pytest.fixture(scope="module")
def programs(prefix, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("embedding")
    build_project(folder, EXAMPLE, prefix)
    source = Path(__file__).parent / "Inputs" / "embedding" / "dispatch.c"
    loader = [TOOLCHAIN / "lib" / "libvulkan.so.1", f"-Wl,-rpath,{TOOLCHAIN}/lib"]
    succeeds(folder, "clang-22", source, f"-I{TOOLCHAIN}/include", *loader, "-o", "dispatch")
    return folder


@pytest.fixture
def lower(programs, tmp_path):
    """Compiles to k.spv, checks that with spirv-val, and gives its assembly."""

    def call(source, flavour, *flags):
        succeeds(tmp_path, programs / "tiny-compiler", source, "-o", "k.spv", *flags)
        rules = {"kernel": "spv1.2", "shader": "vulkan1.2"}[flavour]
        succeeds(tmp_path, TOOLCHAIN / "bin/spirv-val", "--target-env", rules, "k.spv")
        return succeeds(tmp_path, TOOLCHAIN / "bin/spirv-dis", "k.spv")

    return call


@pytest.fixture
def launch(programs, run, cpu, tmp_path):
    """Runs k.spv in one workgroup, and gives the buffers as it leaves them."""

    def on_level_zero(buffers):
        target = json.loads(run.succeeds(cpu, "--print-target").stdout)
        code = (tmp_path / "k.spv").read_bytes()
        (tmp_path / "k.gab").write_bytes(wrap_in_bundle(code, target, buffers))
        for k, buffer in enumerate(buffers):
            np.save(tmp_path / f"{k}.npy", buffer)
        arguments = [f"--arg @{k}.npy --save {k}={k}.npy" for k in range(len(buffers))]
        run.succeeds("k.gab", cpu, f"--grid 1 --block {THREADS}", *arguments)
        return [np.load(tmp_path / f"{k}.npy") for k in range(len(buffers))]

    def on_lavapipe(buffers):
        paths = [tmp_path / f"{k}.bin" for k in range(len(buffers))]
        for path, buffer in zip(paths, buffers, strict=True):
            buffer.tofile(path)
        driver = next(TOOLCHAIN.glob("share/vulkan/icd.d/lvp_icd*.json"))
        command = [programs / "dispatch", tmp_path / "k.spv", "tally", *paths]
        subprocess.run(command, env={**os.environ, "VK_DRIVER_FILES": driver}, check=True)
        return [np.fromfile(path, b.dtype) for path, b in zip(paths, buffers, strict=True)]

    return {"kernel": on_level_zero, "shader": on_lavapipe}


def check_example(flavour, lower, launch):
    assembly = lower(EXAMPLE / f"{flavour}.mlir", flavour)
    assert ("OpAtomicFAddEXT" in assembly) == (flavour == "kernel")
    assert ("Aliased" in assembly) == (flavour == "shader")

    buffers = [np.ones(CELLS, dtype) for dtype in (np.int32, np.float32, np.float32, np.int8)]
    expected = [1 + HITS, 1 + HITS / 2, 2.0**HITS, 1 + 3 * HITS]
    assert np.array_equal(launch[flavour](buffers), expected)


# Each row is a buffer's type and first value, the op that thread %n runs on $cell, and what a cell
# holds after `hits` of them. %v is 2 in the buffer's type.
EXPANSIONS = [
    (np.int8, 0x41, "%r = gpuatomic.modify xori %v, $cell", lambda hits: 0x41 ^ 2 * (hits % 2)),
    (np.int8, 9, "gpuatomic.store %v, $cell order(release)", lambda hits: 2),
    (np.int16, 7, "%r = gpuatomic.modify subi %v, $cell", lambda hits: 7 - 2 * hits),
    (np.int16, 0, "%r:2 = gpuatomic.compare_exchange %zero, %v, $cell", lambda hits: 2),
    (np.int32, 0, "%r = gpuatomic.modify inc_wrap %v, $cell", lambda hits: hits % 3),
    (np.int64, 2**40, "%r = gpuatomic.modify muli %v, $cell", lambda hits: 2 ** (40 + hits)),
    (np.float16, 1, "%r = gpuatomic.modify addf %v, $cell", lambda hits: 1 + 2 * hits),
    (np.float32, -1, "%r = gpuatomic.modify maxnumf %v, $cell", lambda hits: 2),
    (np.float32, 5, "%r = gpuatomic.modify minimumf %v, $cell order(acq_rel)", lambda hits: 2),
    (np.float32, 5, "%r = gpuatomic.modify assign %v, $cell order(seq_cst)", lambda hits: 2),
    (np.float64, 1, "%r = gpuatomic.modify subf %v, $cell", lambda hits: 1 - 2 * hits),
    (np.complex64, 1j, "%r = gpuatomic.modify addf %v, $cell", lambda hits: 1j + (2 + 2j) * hits),
    (np.complex128, 1j, "%r = gpuatomic.modify addf %v, $cell", lambda hits: 1j + (2 + 2j) * hits),
]


def write_constant(number, element):
    if element.startswith("complex"):
        part = f"{number}.0 : {element[8:-1]}"
        return f"complex.constant [{part}, {part}] : {element}"
    return f"arith.constant {number}{'.0' * element.startswith('f')} : {element}"


def write_expansions(flavour, buffers):
    """Leaves the last cell of each buffer alone, to show that a masked word keeps it."""
    parameters, lines = [], []
    for k, (buffer, (_, _, op, _)) in enumerate(zip(buffers, EXPANSIONS, strict=True)):
        element = spell(buffer)
        memref = f"memref<{buffer.size}x{element}>"
        parameters.append(f"%m{k}: {memref}")
        text = f"""
          %v = {write_constant(2, element)}
          %zero = {write_constant(0, element)}
          {op} : {element}, {memref}"""
        lines.append(re.sub(r"%\w+", rf"\g<0>{k}", text).replace("$cell", f"%m{k}[%cell]"))
    return f"""
      module attributes {{gpu.container_module, spirv.target_env = #spirv.target_env<
          #spirv.vce<{RICH_ENVIRONMENTS[flavour]}>, #spirv.resource_limits<>>}} {{
        gpu.module @kernels {{
          gpu.func @tally({", ".join(parameters)}) kernel attributes {{spirv.entry_point_abi =
              #spirv.entry_point_abi<workgroup_size = [{THREADS}, 1, 1]>}} {{
            %cells = arith.constant {CELLS} : index
            %thread = gpu.global_id x
            %cell = arith.remui %thread, %cells : index
            {"".join(lines)}
            gpu.return
          }}
        }}
      }}"""


def check_expansions(flavour, flags, lower, launch, folder):
    buffers = [np.full(CELLS + 1, first, dtype) for dtype, first, _, _ in EXPANSIONS]
    (folder / "k.mlir").write_text(write_expansions(flavour, buffers))
    assembly = lower("k.mlir", flavour, *flags)
    assert ("OpAtomicLoad" in assembly) == bool(flags)
    for (_, first, op, after), found in zip(EXPANSIONS, launch[flavour](buffers), strict=True):
        assert found.tolist() == [*(after(int(hits)) for hits in HITS), first], op


def check_widened_type(flavour, programs, folder):
    source = re.sub(r"\bInt8, ", "", (EXAMPLE / f"{flavour}.mlir").read_text())
    source = source.replace("StorageBuffer8BitAccess", "Int16")
    command = [programs / "tiny-compiler", "widened.mlir", "-o", "refused.spv"]
    (folder / "widened.mlir").write_text(source)
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 1
    assert "error: this op needs the type 'i8'" in done.stderr


def test_the_embedded_patterns_are_right_or_refuse(programs, lower, launch, tmp_path):
    """One test, so that a parallel run builds the example once."""
    for flavour in FLAVOURS:
        check_widened_type(flavour, programs, tmp_path)
        check_example(flavour, lower, launch)
        for flags in [], ["--placeholders"]:
            check_expansions(flavour, flags, lower, launch, tmp_path)

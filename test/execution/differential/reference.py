"""What cases must give: by upstream's lowering for the CPU, one thread after another."""

import ctypes
import hashlib
import os
import re
import tempfile
from pathlib import Path

import numpy as np
from kernels import PROLOGUE
from launch import call

from .cases import BLOCK, THREADS
from .formats import encode
from .operands import make_operands
from .programs import Program

LLVM = Path("/usr/lib/llvm-22")
SPACES = {"global": "1", "workgroup": "3", "private": "5"}
PASSES = [
    "transform-interpreter",
    "convert-vector-to-scf{full-unroll}",
    "scf-forall-to-for",
    "expand-strided-metadata",
    "affine-expand-index-ops",
    "lower-affine",
    "convert-complex-to-standard",
    "convert-math-to-funcs",
    "convert-vector-to-llvm",
    "convert-math-to-llvm",
    "convert-math-to-libm",
    "convert-scf-to-cf",
    "convert-arith-to-llvm",
    "convert-to-llvm",
    "reconcile-unrealized-casts",
]
# These lowerings have no pass.
SCRIPT = """module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %all = transform.structured.match ops{["func.func"]} in %root
        : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %all {
      transform.apply_patterns.vector.lower_masked_transfers
      transform.apply_patterns.vector.lower_multi_reduction
      transform.apply_patterns.vector.lower_scan
      transform.apply_patterns.vector.transfer_permutation_patterns
    } : !transform.any_op
    transform.yield
  }
}"""


def make_serial(source):
    """Turns a kernel into a function that takes the ids of a thread."""
    for line in PROLOGUE.splitlines():
        if " gpu." in line:
            source = source.replace(line, "")
    source = source.replace("gpu.module @kernels", "module").replace("gpu.return", "return")
    function = r"func.func @test(%i: index, %thread: index, %group: index, \1) {"
    source = re.sub(r"gpu.func @test\((.*)\) kernel \{", function, source)
    return re.sub(r"#gpu.address_space<(\w+)>", lambda space: SPACES[space[1]], source)


def build_library(source, folder):
    serial, script, lowered, ir, library = (
        folder / name for name in ("serial.mlir", "script.mlir", "llvm.mlir", "ir.ll", "test.so")
    )
    serial.write_text(make_serial(source))
    script.write_text(SCRIPT)
    passes = [f"transform-preload-library{{transform-library-paths={script}}}", *PASSES]
    pipeline = f"--pass-pipeline=builtin.module({','.join(passes)})"
    call(LLVM / "bin/mlir-opt", serial, pipeline, "-o", lowered)
    call(LLVM / "bin/mlir-translate", "--mlir-to-llvmir", lowered, "-o", ir)
    # compiler-rt has the conversions of bf16, and MLIR's library has strided copies.
    libraries = ["--rtlib=compiler-rt", "-lm", LLVM / "lib/libmlir_c_runner_utils.so"]
    flags = ["-shared", "-fPIC", f"-Wl,-rpath,{LLVM / 'lib'}"]
    call(LLVM / "bin/clang", ir, *flags, *libraries, "-o", library)
    return ctypes.CDLL(library)


def run_serially(program):
    arrays = {name: values.copy() for name, values in program.arguments.items()}
    descriptors = []
    for values in arrays.values():
        strides = [stride // values.itemsize for stride in values.strides]
        descriptors += [values.ctypes.data, values.ctypes.data, 0, *values.shape, *strides]
    with tempfile.TemporaryDirectory() as folder:
        function = build_library(program.source, Path(folder)).test
    function.argtypes = [ctypes.c_int64] * (3 + len(descriptors))
    for i in range(THREADS):
        function(i, i % BLOCK, i // BLOCK, *descriptors)
    return {name: arrays[name] for name in ("out", "memory")}


def fetch(store, program):
    """Keeps the results beside the bundles, since a machine that replays has no LLVM."""
    key = hashlib.sha256(program.source.encode())
    for values in program.arguments.values():
        key.update(values.tobytes())
    path = store.folder / f"{key.hexdigest()[:20]}.npz"
    if not path.exists():
        assert store.can_compile, f"{store.folder} lacks this reference: record again"
        partial = path.with_suffix(f".{os.getpid()}.npz")
        np.savez_compressed(partial, **run_serially(program))
        partial.rename(path)
    with np.load(path) as arrays:
        return dict(arrays)


@np.errstate(all="ignore")
def run_in_python(case):
    operands = [values.copy() for values in make_operands(case.operands, case.prepare)]
    results = case.reference(*operands)
    results = [results] if len(case.results) == 1 else results or []
    written = list(zip(case.results, results, strict=True))
    written += [
        pair for pair in zip(case.operands, operands, strict=True) if pair[0].kind == "memref"
    ]

    program = Program([case])
    expected = [words.copy() for words in program.read(case, program.arguments)]
    for words, (type, values) in zip(expected, written, strict=True):
        words[:, : type.count] = encode(type.element, values).reshape(THREADS, type.count, -1)
    return expected


def compute_expected(store, cases):
    """Gives for each case what `Program.read` must give."""
    expected = {case: run_in_python(case) for case in cases if case.reference}
    if lowered := [case for case in cases if not case.reference]:
        program = Program(lowered)
        arrays = fetch(store, program)
        expected |= {case: program.read(case, arrays) for case in lowered}
    return expected

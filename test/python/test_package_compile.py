"""Compiling, the cache, bundles, and the package as a whole."""

import ast
import pickle
import re
import subprocess
from pathlib import Path

import gpuatomic
import numpy as np
import pytest
from gpuatomic import _core


def test_explanations_and_parameters_are_data(examples):
    source = examples / "sum.mlir"
    native = gpuatomic.compile(source, "sm_90", kernel="sum")
    loop = gpuatomic.compile(str(source), "sm_90", kernel="sum", atomics="none")

    assert [(p.kind, p.type, p.shape) for p in native.kernels["sum"]] == [
        ("memref", "f64", (1,)),
        ("memref", "f64", (-1,)),
    ]
    (explanation,) = native.explanations
    assert (explanation.file, explanation.strategy) == (str(source), "native add")
    assert "gpuatomic.modify" in source.read_text().splitlines()[explanation.line - 1]
    assert "loop" in loop.explanations[0].strategy


def test_errors_carry_the_located_message(examples):
    with pytest.raises(gpuatomic.CompileError, match=r"sum\.mlir:\d+:\d+: error: .*f64"):
        gpuatomic.compile(examples / "sum.mlir", "intel-xe-lp")
    with pytest.raises(gpuatomic.CompileError, match=r":2:\d+: error"):
        gpuatomic.compile("gpu.module @m {\n  nonsense\n}", "sm_90")
    with pytest.raises(gpuatomic.Error, match="sm_90"):
        gpuatomic.compile(examples / "sum.mlir", "sm_900")
    with pytest.raises(FileNotFoundError):
        gpuatomic.compile("missing.mlir", "sm_90")


def test_a_warning_is_given_every_time(examples):
    for _ in range(2):
        with pytest.warns(UserWarning, match="seq_cst"):
            gpuatomic.compile(examples / "half-accumulate.mlir", "vulkan")


def test_a_saved_bundle_runs_without_the_compiler(examples, level_zero, tmp_path, monkeypatch):
    path = tmp_path / "sum.gab"
    gpuatomic.compile(examples / "sum.mlir", level_zero, kernel="sum", cache=False).save(path)
    monkeypatch.setenv("GPUATOMIC_COMPILER", str(tmp_path / "absent"))

    total = np.zeros(1)
    bundle = pickle.loads(pickle.dumps(gpuatomic.Bundle.load(path)))
    level_zero.load(bundle).launch(total, np.arange(100.0), grid=2, block=64)
    assert total[0] == 4950
    assert [file.name for file in tmp_path.iterdir()] == ["sum.gab"]

    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(gpuatomic.Error, match=r"sum\.gab"):
        gpuatomic.Bundle.load(path)


def test_the_cache_is_keyed_by_the_whole_request(examples, cache, tmp_path, monkeypatch):
    text = (examples / "sum.mlir").read_text()
    first = gpuatomic.compile(text, "sm_90")
    (entry,) = cache.rglob("*.gab")
    entry.write_bytes(b"damaged")
    assert bytes(gpuatomic.compile(text, "SM90")) == entry.read_bytes() == bytes(first)

    monkeypatch.setenv("GPUATOMIC_COMPILER", str(tmp_path / "absent"))
    assert bytes(gpuatomic.compile(text, "sm_90")) == bytes(first)
    for source, target, options in [
        (text + "\n", "sm_90", {}),
        (text, "sm_80", {}),
        (text, "sm_90", {"reassociate": True}),
    ]:
        with pytest.raises(gpuatomic.CompileError, match="need the compiler"):
            gpuatomic.compile(source, target, **options)


def test_another_compiler_does_not_use_the_entry(examples, tmp_path, monkeypatch):
    gpuatomic.compile(examples / "sum.mlir", "sm_90")
    other = tmp_path / "other"
    other.write_text("#!/bin/sh\necho asked again >&2\nexit 1\n")
    other.chmod(0o755)
    monkeypatch.setenv("GPUATOMIC_COMPILER", str(other))
    with pytest.raises(gpuatomic.CompileError, match="asked again"):
        gpuatomic.compile(examples / "sum.mlir", "sm_90")


def test_a_cache_that_cannot_be_written_is_ignored(examples, cache):
    cache.write_text("a file, not a folder")
    assert "sum" in gpuatomic.compile(examples / "sum.mlir", "sm_90").kernels


def test_processes_share_the_cache(examples, cache, start_python):
    code = f"import gpuatomic; gpuatomic.compile('{examples}/sum.mlir', 'sm_90')"
    assert [process.wait() for process in [start_python(code) for _ in range(3)]] == [0, 0, 0]
    (entry,) = [path for path in cache.rglob("*") if path.is_file()]
    assert "sum" in gpuatomic.Bundle.load(entry).kernels


def test_the_stub_declares_what_the_extension_has():
    def get_names(body):
        return {node.target.id if isinstance(node, ast.AnnAssign) else node.name for node in body}

    def get_public(namespace):
        return {name for name in vars(namespace) if not name.startswith("_")}

    stub = ast.parse(Path(gpuatomic.__file__).with_name("_core.pyi").read_text())
    classes = [node for node in stub.body if isinstance(node, ast.ClassDef)]
    others = [node for node in stub.body if isinstance(node, ast.FunctionDef | ast.AnnAssign)]
    assert get_names(classes + others) == get_public(_core)
    for node in classes:
        methods = [member for member in node.body if isinstance(member, ast.FunctionDef)]
        assert get_names(methods) == get_public(getattr(_core, node.name))


def test_no_llvm_can_meet_another_packages():
    library = Path(_core.__file__).parents[2] / "lib" / "libGPUAtomicC.so"
    exported = subprocess.check_output(["nm", "-Dj", "--defined-only", library], text=True).split()
    assert exported
    assert [name for name in exported if not name.startswith("gpuatomic")] == []
    assert "LLVM" not in subprocess.check_output(["ldd", _core.__file__], text=True)


@pytest.mark.parametrize("page", ["python.md", "reproducible-sums.md", "scatter.md"])
def test_the_manual_runs(examples, start_python, tmp_path, page):
    manual = (examples.parent / "docs" / page).read_text()
    blocks = re.findall(r"```python\n(.*?)```", manual, re.S)
    blocks = [block for block in blocks if not re.search("torch|import mlir", block)]
    assert blocks
    (tmp_path / "examples").symlink_to(examples)
    assert start_python("\n".join(blocks), cwd=tmp_path).wait() == 0

"""Each release's IR still means the same, and programs written for it still compile."""

import pytest
from test_fixtures import RELEASES
from test_install import BUILD, ROOT, run

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def test_text_and_bytecode_hold_the_same_ops(release):
    text, bytecode = (
        run(release, BUILD / "bin/atomic-opt", name) for name in ("ops.mlir", "ops.mlirbc")
    )
    assert text.count("gpuatomic.") == (release / "ops.mlir").read_text().count("gpuatomic.")
    assert bytecode == text


def test_a_user_of_the_headers_compiles(release):
    llvm = run(release, "llvm-config-22", "--includedir").strip()
    folders = [f"-I{ROOT}/include", f"-isystem{BUILD}/include", f"-isystem{llvm}"]
    run(release, "clang++-22", "-std=c++17", "-fsyntax-only", *folders, "interface.cpp")

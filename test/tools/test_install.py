"""The installed tree, after it was moved, used from other folders."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GPUATOMIC_BIN", ROOT / "build" / "bin")).resolve().parent


def run(folder, *command):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run(folder, "cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def build_project(folder, source, prefix):
    compilers = ["-DCMAKE_C_COMPILER=clang-22", "-DCMAKE_CXX_COMPILER=clang++-22"]
    run(folder, "cmake", source, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", *compilers)
    run(folder, "ninja")


def test_nothing_refers_to_the_checkout(prefix):
    package = [path.read_text() for path in (prefix / "lib/cmake/GPUAtomic").iterdir()]
    programs = [*prefix.glob("bin/*"), *prefix.glob("lib/*.so")]
    assert str(ROOT) not in "".join(package) + run(prefix, "ldd", *programs)
    assert (prefix / "include/gpuatomic/IR/Ops.td").exists()


def test_the_tools_run_the_sum_example(prefix, tmp_path):
    arguments = "--kernel sum --grid 1 --block 64 --arg 1xf64=0 --arg 4xf64=1,2,3,4 --print 0"
    command = [prefix / "bin/atomic-run", ROOT / "examples/sum.mlir", "--device", "level-zero"]
    assert re.search(r"\b10\b", run(tmp_path, *command, *arguments.split()))


def test_the_manuals_c_program_builds_and_runs(prefix, tmp_path):
    page = (ROOT / "docs/c-api.md").read_text()
    # The first block of each language.
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", page, re.S)))
    (tmp_path / "sum.c").write_text(blocks["c"])
    (tmp_path / "CMakeLists.txt").write_text(blocks["cmake"])
    build_project(tmp_path, tmp_path, prefix)
    assert run(ROOT, tmp_path / "sum") == "10\n"


def test_a_program_links_the_compiler_and_the_runtime(prefix, tmp_path):
    build_project(tmp_path, ROOT / "test/tools/Inputs/consumer", prefix)
    assert run(tmp_path, "./consumer", ROOT / "examples/sum.mlir") == "10\n"

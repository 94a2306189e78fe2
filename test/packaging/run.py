"""Builds a wheel and an archive in dist/, and tries each way to adopt the project.

Everything is tried outside the checkout. The compiler comes from build/, unless --cold is given:
then pip builds it from the git URL, as it does for a user, which takes as long as a first build.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, DIST = ROOT / "build", ROOT / "dist"
SUM = ROOT / "examples" / "sum.mlir"
WITH_BUILT_COMPILER = [
    "--config-settings=cmake.define.GPUATOMIC_BUILD_COMPILER=OFF",
    f"--config-settings=cmake.define.GPUATOMIC_COMPILER_FROM={BUILD}",
]

USE_PACKAGE = """
import pathlib, subprocess, sys
import gpuatomic, numpy

device = gpuatomic.Device("level-zero")
total = numpy.zeros(1)
bundle = gpuatomic.compile("sum.mlir", device, kernel="sum", cache=False)
device.load(bundle).launch(total, numpy.arange(5.0), grid=1, block=64)
assert total[0] == 10, total

loaded = pathlib.Path("/proc/self/maps").read_text()
loaded += subprocess.check_output(["ldd", gpuatomic._core.compiler_path()], text=True)
assert sys.argv[1] not in loaded, "a library of the checkout is in use"
print("sum is right on", device.name)
"""

FETCH_CONTENT = f"""
cmake_minimum_required(VERSION 3.25)
project(Parent C CXX)
include(FetchContent)
FetchContent_Declare(GPUAtomic GIT_REPOSITORY "file://{ROOT}" GIT_TAG HEAD)
FetchContent_MakeAvailable(GPUAtomic)
add_executable(list list.c)
target_link_libraries(list PRIVATE GPUAtomic::C)
"""

LIST_DEVICES = """
#include <gpuatomic-c/Runtime.h>
int main(void) {
  GPUAtomicDevice *device;
  return gpuatomicDeviceOpen("level-zero", &device) != NULL;
}
"""


def run(folder, *command):
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GPUATOMIC_", "PYTHONPATH", "LD_LIBRARY_PATH", "CONDA_PREFIX"))
    }
    environment.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    subprocess.run(command, cwd=folder, env=environment, check=True)


def try_pip_install(folder, *arguments):
    run(folder, sys.executable, "-m", "venv", "--clear", "venv")
    run(folder, "venv/bin/pip", "install", "-q", "--disable-pip-version-check", *arguments)
    run(folder, "venv/bin/python", "-c", USE_PACKAGE, f"{ROOT}/")


def try_wheel(folder):
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--disable-pip-version-check"]
    run(folder, *pip, "--no-deps", "--no-build-isolation", *WITH_BUILT_COMPILER, ROOT)
    (wheel,) = folder.glob("*.whl")
    try_pip_install(folder, f"{shutil.copy(wheel, DIST)}[cpu]")


def try_git_url(folder):
    settings = [] if "--cold" in sys.argv else WITH_BUILT_COMPILER
    try_pip_install(folder, *settings, f"gpuatomic[cpu] @ git+file://localhost{ROOT}")


def try_archive(folder):
    run(folder, "cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (archive,) = folder.glob("*.tar.gz")
    run(folder, "tar", "xf", shutil.copy(archive, DIST), "--strip-components=1")
    arguments = "--kernel sum --grid 1 --block 64 --arg 1xf64=0 --arg 4xf64=1,2,3,4 --print 0"
    command = f"bin/atomic-run sum.mlir --device level-zero {arguments} | grep -w 10"
    run(folder, "sh", "-c", command)


def try_fetch_content(folder):
    (folder / "CMakeLists.txt").write_text(FETCH_CONTENT)
    (folder / "list.c").write_text(LIST_DEVICES)
    options = [f"-DGPUATOMIC_TOOLCHAIN_DIR={ROOT}/.toolchain", "-DCMAKE_CXX_COMPILER=clang++-22"]
    run(folder, "cmake", "-Bbuild", "-GNinja", "--log-level=WARNING", *options)
    run(folder, "cmake", "--build", "build", "--target", "list", "--", "--quiet")
    run(folder, "build/list")


def main():
    DIST.mkdir(exist_ok=True)
    for attempt in (try_wheel, try_git_url, try_archive, try_fetch_content):
        print(f"== {attempt.__name__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(SUM, folder)
            attempt(Path(folder))
    print("All four work. Built:", *sorted(map(str, DIST.iterdir())))


if __name__ == "__main__":
    main()

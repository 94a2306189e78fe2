"""Builds a wheel and an archive in dist/, and tries each way to adopt the project.

Everything is tried outside the checkout, and those two also in a root that has only the oldest
libraries that they promise to run with. The compiler comes from build/, unless --cold is given:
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
SYSROOT, RELEASE = ((ROOT / ".toolchain" / name).resolve() for name in ("sysroot", "release"))
MOST_BYTES = 60_000_000
SUM_ARGUMENTS = "--kernel sum --grid 1 --block 64 --arg 1xf64=0 --arg 4xf64=1,2,3,4 --print 0"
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

USE_OLD_SYSTEM = f"""
import os, pathlib, subprocess
import gpuatomic

assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"
assert "libstdc++.so.6.0.24" in pathlib.Path("/proc/self/maps").read_text()
assert not [*pathlib.Path("/usr").rglob("*LLVM*"), *pathlib.Path("/python").rglob("*LLVM*")]
for target in ("sm_90", "intel-xe-hpc"):
    assert "sum" in gpuatomic.compile("sum.mlir", target, kernel="sum", cache=False).kernels
try:
    gpuatomic.compile("sum.mlir", "intel-xe-lp", cache=False)
except gpuatomic.CompileError as error:
    assert "f64" in str(error)
else:
    raise AssertionError("an error was lost")
assert gpuatomic.histogram([1, 1], 2).tolist() == [0, 2]
assert "libze_loader" in pathlib.Path("/proc/self/maps").read_text()

os.environ["GPUATOMIC_LIBRARY_PATH"] = ":".join(map(os.path.abspath, ["venv/lib", "archive/lib"]))
for folder in ("venv/bin", "archive/bin"):
    command = [f"{{folder}}/atomic-run", "sum.mlir", *"{SUM_ARGUMENTS}".split()]
    assert float(subprocess.check_output(command)) == 10
    for tool in ("atomic-compile", "atomic-check"):
        assert tool in subprocess.check_output([f"{{folder}}/{{tool}}", "--help"], text=True)
print("the wheel and the archive work with glibc 2.28 and no LLVM")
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


def find_built(pattern):
    (path,) = DIST.glob(pattern)
    assert path.stat().st_size < MOST_BYTES, f"{path} is too large"
    return path


def try_wheel(folder):
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--disable-pip-version-check"]
    settings = [
        *WITH_BUILT_COMPILER,
        f"--config-settings=cmake.define.GPUATOMIC_SYSROOT={SYSROOT}",
        "--config-settings=build-dir=build-manylinux",
    ]
    run(folder, *pip, "--no-deps", "--no-build-isolation", *settings, ROOT)
    (wheel,) = folder.glob("*.whl")
    run(folder, RELEASE / "bin/python", ROOT / "release/make_portable.py", wheel, DIST)
    try_pip_install(folder, f"{find_built('*manylinux_2_28*.whl')}[cpu]")


def try_old_system(folder):
    """The root has AlmaLinux 8's glibc, GCC 7's C++ runtime, a Python and its zlib."""
    wheel = f"{shutil.copy(find_built('*manylinux_2_28*.whl'), folder)}[cpu]"
    pip = [sys.executable, "-m", "pip", "download", "-q", "--disable-pip-version-check"]
    run(
        folder,
        *pip,
        "--only-binary=:all:",
        "--platform=manylinux_2_28_x86_64",
        "-d",
        "wheels",
        wheel,
    )
    (folder / "archive").mkdir()
    run(folder, "tar", "xf", find_built("*manylinux*.tar.gz"), "-Carchive", "--strip-components=1")

    (glibc,) = SYSROOT.glob("*/sysroot")
    shutil.copytree(glibc / "lib64", folder / "lib64", symlinks=True)
    runtime = *SYSROOT.glob("lib/libstdc++.so.*"), SYSROOT / "lib/libgcc_s.so.1"
    for library in (*runtime, *RELEASE.glob("lib/libz.so.*")):
        shutil.copy(library, folder / "lib64", follow_symlinks=False)
    # This Python would prefer the newer C++ runtime beside it.
    newer = shutil.ignore_patterns("libstdc++*", "libgcc_s*")
    shutil.copytree(RELEASE, folder / "python", symlinks=True, ignore=newer)
    root = [RELEASE / "bin/bwrap", "--clearenv", "--proc", "/proc", "--dev", "/dev"]
    root += ["--tmpfs", "/tmp", "--ro-bind", "/sys", "/sys", "--bind", folder, "/trial"]
    root += ["--ro-bind", "lib64", "/lib64", "--ro-bind", "lib64", "/usr/lib64"]
    root += ["--ro-bind", "python", "/python", "--chdir", "/trial"]
    run(folder, *root, "/python/bin/python", "-m", "venv", "venv")
    install = ["-m", "pip", "install", "-q", "--no-index", "-fwheels", "gpuatomic[cpu]"]
    run(folder, *root, "venv/bin/python", *install)
    run(folder, *root, "venv/bin/python", "-c", USE_OLD_SYSTEM)


def try_git_url(folder):
    settings = [] if "--cold" in sys.argv else WITH_BUILT_COMPILER
    try_pip_install(folder, *settings, f"gpuatomic[cpu] @ git+file://localhost{ROOT}")


def try_archive(folder):
    run(folder, "cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (archive,) = folder.glob("*.tar.gz")
    run(folder, "tar", "xf", shutil.copy(archive, DIST), "--strip-components=1")
    command = f"bin/atomic-run sum.mlir --device level-zero {SUM_ARGUMENTS} | grep -w 10"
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
    for earlier in DIST.glob("gpuatomic-*manylinux*"):
        earlier.unlink()
    for attempt in (try_wheel, try_old_system, try_git_url, try_archive, try_fetch_content):
        print(f"== {attempt.__name__}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(SUM, folder)
            attempt(Path(folder))
    print("All five work. Built:", *sorted(map(str, DIST.iterdir())))


if __name__ == "__main__":
    main()

"""Lowers a whole MLIR program, and runs it under mlir-runner or as an executable."""

import shutil
from pathlib import Path

from launch import call, find_tool

RUNNER = find_tool("..").resolve() / "lib" / "libGPUAtomicRunner.so"
UTILITIES = Path("/usr/lib/llvm-22/lib")
LIBRARIES = [RUNNER, *(UTILITIES / f"libmlir_{n}.so" for n in ("c_runner_utils", "async_runtime"))]
TO_GPU = [
    "--scf-parallel-loop-tiling=parallel-loop-tile-sizes=128 no-min-max-bounds",
    "--gpu-map-parallel-loops",
    "--convert-parallel-loops-to-gpu",
]


class Programs:
    def __init__(self, device, folder):
        self.device = device
        self.folder = folder
        self.target = folder / "target.json"
        self.target.write_text(device.target)

    def lower(self, source, *passes, options=""):
        path, lowered = self.folder / "program.mlir", self.folder / "lowered.mlir"
        path.write_text(source)
        passes = (
            passes
            if options is None
            else [*passes, f"--gpuatomic-lower-program=target={self.target} {options}"]
        )
        call("atomic-opt", path, *passes, "-o", lowered)
        return lowered

    def start(self, *command):
        settings = {"GPUATOMIC_DEVICE": self.device.id, "GPUATOMIC_VERBOSE": "1"}
        return call(*command, environment=self.device.driver.environment | settings)

    def run(self, source, *passes, options=""):
        """Without options, the passes are all that lowers the program."""
        libraries = f"--shared-libs={','.join(map(str, LIBRARIES))}"
        lowered = self.lower(source, *passes, options=options)
        runner = Path(shutil.which("mlir-runner-22"))
        return self.start(runner, "-O0", lowered, "--entry-point-result=void", libraries)

    def link(self, lowered):
        """The program's `main` gives no status, so the executable's own calls it."""
        lowered.write_text(lowered.read_text().replace("@main(", "@program("))
        code, executable = self.folder / "program.ll", self.folder / "program"
        call(Path(shutil.which("mlir-translate-22")), "--mlir-to-llvmir", lowered, "-o", code)
        (self.folder / "main.c").write_text("void program(void); int main() { program(); }")
        paths = [f"-Wl,-rpath,{library.parent}" for library in LIBRARIES]
        call(
            Path(shutil.which("clang-22")),
            self.folder / "main.c",
            code,
            *LIBRARIES,
            *paths,
            "-o",
            executable,
        )
        return executable

"""The devices that the tests run on, and where their bundles come from.

A test compiles for what a device reports and runs the bundle there. For a GPU in a machine with no
compiler, the suite runs twice: `--record` compiles every test's kernel into a folder and stops
each test at its first launch, and `--replay` runs from that folder. So a test that needs several
bundles compiles them all before it launches one.

Drivers take long to build modules, so a test names the few CPU devices that it needs.
GPUATOMIC_THOROUGH=1 runs it on all of them, with more random kernels, every preset and the whole
sweep of atomic-check.
"""

import hashlib
import json
import os
import re
import struct
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import pytest
from kernels import View, spell_argument, write_kernel
from launch import Problem, ToolError, call, launch

VALIDATE = {"GPUATOMIC_VALIDATE": "1"}
# Intel's runtime builds a module in half the time with these.
SUBGROUPS_OF_4 = {"CL_CONFIG_CPU_VECTORIZER_MODE": "4"}
IS_THOROUGH = os.environ.get("GPUATOMIC_THOROUGH") == "1"
COMPLAINT = re.compile(r"VUID-|Validation (Error|Warning)|SYNC-HAZARD")


@dataclass(frozen=True)
class Driver:
    api: str
    is_gpu: bool
    environment: dict = field(default_factory=dict)

    def ask(self, *arguments):
        return call("atomic-run", *arguments, environment=self.environment).stdout


def over_opencl(runtime, environment=None, **settings):
    settings = {f"GPUATOMIC_CPU_{name.upper()}": value for name, value in settings.items()}
    settings |= environment or {}
    return Driver("level-zero", False, {"GPUATOMIC_CPU_RUNTIME": runtime, **VALIDATE, **settings})


DRIVERS = {
    "intel": over_opencl("intel"),
    "intel-by-4": over_opencl("intel", SUBGROUPS_OF_4),
    "pocl": over_opencl("pocl"),
    "intel-reporting-less": over_opencl(
        "intel", SUBGROUPS_OF_4, hide="fp16,fp64,int64-atomics,float-atomics,subgroups"
    ),
    "intel-as-iris-xe": over_opencl("intel", SUBGROUPS_OF_4, profile="iris-xe"),
    "lavapipe": Driver("vulkan", False, VALIDATE),
    "cuda": Driver("cuda", True),
    "vulkan-gpu": Driver("vulkan", True),
    "level-zero-gpu": Driver("level-zero", True),
}
CPUS = ["intel", "pocl", "lavapipe"]
GPUS = [name for name, driver in DRIVERS.items() if driver.is_gpu]
LLVM_GPUS = [name for name in GPUS if DRIVERS[name].api != "vulkan"]


@cache
def find_device(name):
    driver = DRIVERS[name]
    poses_as_gpu = "GPUATOMIC_CPU_PROFILE" in driver.environment
    pattern = rf"^({driver.api}:\d+)\s+{'GPU' if driver.is_gpu or poses_as_gpu else 'CPU'}"
    found = re.search(pattern, driver.ask("--list-devices"), re.MULTILINE)
    return found and found[1]


def on(*cpu_devices):
    """Runs a test on these CPU devices, or on all in a thorough run, and on every GPU."""
    return only_on(*(CPUS if IS_THOROUGH else cpu_devices), *GPUS)


def only_on(*devices):
    return pytest.mark.parametrize("device", devices, indirect=True)


on_every_device = on(*CPUS)
# PoCL takes seconds to build a module, so most tests leave it out.
on_each_api = on("intel-by-4", "lavapipe")


def on_llvm(*cpu_devices, is_wide=False):
    """As `on`, for LLVM IR, which Vulkan does not take.

    A test `is_wide` if it needs f64, or 64-bit atomics on workgroup memory, which Iris Xe lacks.
    """
    thorough = ["intel", "pocl", *["intel-as-iris-xe"] * (not is_wide)] if IS_THOROUGH else []
    return only_on(*dict.fromkeys([*cpu_devices, *thorough]), *LLVM_GPUS)


def read_manifest(bundle):
    data = bundle.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[24 : 24 + size])


def list_variants(bundle):
    """Gives the entry points of the only kernel, but for the one with its own name."""
    (kernel,) = read_manifest(bundle)["kernels"]
    return [variant["step"]["entry"] for variant in kernel["variants"][:-1]]


def list_own_remarks(bundle):
    """Gives what `--explain` says of each atomic in the entry point with the kernel's own name."""
    remarks = read_manifest(bundle)["explanations"]
    return [remark["message"].partition(". In the variant")[0] for remark in remarks]


def assert_remarks(bundle, *wanted, absent=()):
    remarks = "\n".join(list_own_remarks(bundle))
    for phrase in wanted:
        assert phrase in remarks, remarks
    for phrase in absent:
        assert phrase not in remarks, remarks


def list_operations(bundle):
    """Gives what each atomic was taken for, such as `addf f64`."""
    return [it["operation"].partition(",")[0] for it in read_manifest(bundle)["explanations"]]


def shadow(arguments, outputs):
    """Adds an unused argument over each output, so that the runtime can take no variant."""
    return arguments | {f"{name}_shadow": View(name, 0, (1,)) for name in outputs}


class Refusal(Exception):
    """The compiler refused a kernel, with an error at a line of its source."""

    def __init__(self, source, stderr):
        place = re.search(r":(\d+):\d+: error: (.*)", stderr)
        assert place, f"the error names no source line: {stderr}"
        self.line = source.splitlines()[int(place[1]) - 1]
        self.reason = place[2]
        super().__init__(f"{self.reason}\nat: {self.line}\n{stderr}")


class Store:
    """A folder of the compiler's outputs and refusals, named by a hash of what it was asked."""

    def __init__(self, folder, can_compile=True):
        self.folder = folder
        self.can_compile = can_compile

    def compile(self, source, target, *flags):
        text = source.read_text() if isinstance(source, Path) else source
        key = hashlib.sha256(json.dumps([text, target, flags]).encode()).hexdigest()[:20]
        output, refusal = self.folder / f"{key}.out", self.folder / f"{key}.error"
        if not output.exists() and not refusal.exists():
            assert self.can_compile, f"{self.folder} lacks this kernel: record again"
            path = self.folder / f"{key}.mlir"
            path.write_text(text)
            try:
                options = ["--target", target, *flags, "-o", output]
                call("atomic-compile", path, *options, environment={"GPUATOMIC_VERIFY_EACH": "1"})
            except ToolError as error:
                assert error.status == 1, error
                refusal.write_text(error.stderr)
        if refusal.exists():
            raise Refusal(text, refusal.read_text())
        return output


class Device:
    def __init__(self, name, store, target=None, is_recording=False):
        self.name = name
        self.driver = DRIVERS[name]
        self.store = store
        self.is_recording = is_recording
        self.target = target or self.driver.ask("--device", self.id, "--print-target")

    @property
    def id(self):
        found = find_device(self.name)
        if not found and self.driver.is_gpu:
            pytest.skip(f"needs a GPU that {self.driver.api} reaches")
        assert found, f"the {self.name} driver is missing: ./dev build installs it"
        return found

    def keeps_subnormals(self, element):
        return self.driver.api == "cuda" or element in json.loads(self.target)["keeps_subnormals"]

    def compile(self, source, *flags):
        return self.store.compile(source, self.target, *flags)

    def compile_as_gpu(self, source, *flags, **changes):
        """Takes a CPU device for a GPU whose atomics are native, to get the rewrites for one."""
        if self.driver.is_gpu and not changes:
            return self.compile(source, *flags)
        if not self.target.startswith("{"):
            pytest.skip("needs the target as a JSON file")
        target = json.loads(self.target)
        if not self.driver.is_gpu:
            target |= {"cpu": False, "atomics": dict.fromkeys(target["atomics"], "native")}
        return self.store.compile(source, json.dumps(target | changes), *flags)

    def launch(self, bundle, problem, flags=(), read=(), environment=None):
        """Runs a bundle, and checks what the problem expects and that no layer complains."""
        if self.is_recording:
            pytest.skip("recorded")
        environment = {**self.driver.environment, **(environment or {})}
        outcome = launch(bundle, problem, ["--device", self.id, *flags], read, environment)
        assert not COMPLAINT.search(outcome.log), outcome.log
        mismatch = problem.find_mismatch(outcome.outputs)
        assert mismatch is None, f"{outcome.variant}: {mismatch}"
        return outcome

    def check(self, bundle, arguments, grid, block, expected, flags=(), read=()):
        """Launches with arguments as kernels.py takes them, and expects arrays by name."""
        spelt = [spell_argument(value, arguments) for value in arguments.values()]
        wanted = {list(arguments).index(name): values for name, values in expected.items()}
        positions = map(list(arguments).index, read)
        return self.launch(bundle, Problem(spelt, grid, block, wanted), flags, positions)

    def run(self, body, arguments, grid=1, block=1, flags=(), run_flags=(), **declarations):
        """Runs a kernel's body, as kernels.py takes it, and gives the arrays by name."""
        bundle = self.compile(write_kernel(body, arguments, **declarations), *flags)
        spelt = [spell_argument(value, arguments) for value in arguments.values()]
        shape = [[size] if isinstance(size, int) else size for size in (grid, block)]
        arrays = [k for k, argument in enumerate(spelt) if not isinstance(argument, str)]
        outcome = self.launch(bundle, Problem(spelt, *shape), run_flags, read=arrays)
        return {list(arguments)[k]: outcome.outputs[k] for k in arrays}

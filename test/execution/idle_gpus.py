"""Real GPU drivers with no GPU under them. They build code and accept launches; nothing executes.

`./dev drivers` unpacks them, each with a C library of its own. Their versions move, so outside a
thorough run a test skips if its driver could not be fetched.
"""

import re
import tempfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import pytest
from devices import IS_THOROUGH
from launch import ROOT, call, find_tool, write_arguments

SYSTEM_LIBRARIES = "usr/lib/x86_64-linux-gnu"


@dataclass(frozen=True)
class IdleGPU:
    folder: str
    api: str
    settings: dict = field(default_factory=dict)

    @property
    def root(self):
        root = ROOT / ".toolchain" / self.folder
        missing = f"needs the {self.folder} GPU driver, which ./dev drivers fetches"
        assert root.exists() or not IS_THOROUGH, missing
        return root if root.exists() else pytest.skip(missing)

    @property
    def environment(self):
        libraries = self.root / SYSTEM_LIBRARIES
        settings = {k: v.format(root=self.root, lib=libraries) for k, v in self.settings.items()}
        return settings | {"GPUATOMIC_LIBRARY_PATH": str(libraries)}

    def with_settings(self, **more):
        return replace(self, settings=self.settings | more)

    def get_command(self, program):
        """Gives the words that start one of our tools, or a program by its path."""
        libraries = self.root / SYSTEM_LIBRARIES
        command = [libraries / "ld-linux-x86-64.so.2"]
        command += ["--library-path", f"{libraries}:/{SYSTEM_LIBRARIES}"]
        if shim := self.settings.get("SHIM"):
            command += ["--preload", libraries / f"lib{shim}_noop_drm_shim.so"]
        return [*command, find_tool(program) if isinstance(program, str) else program]

    def call(self, program, *arguments):
        return call(*self.get_command(program), *arguments, environment=self.environment)

    def get_target(self):
        return self.call("atomic-run", "--device", self.api, "--print-target").stdout

    def launch(self, bundle, problem, *flags):
        """Gives the entry point that the driver accepted."""
        words = ["--grid", ",".join(map(str, problem.grid))]
        words += ["--block", ",".join(map(str, problem.block))]
        with tempfile.TemporaryDirectory() as folder:
            for argument in write_arguments(problem.arguments, Path(folder)):
                words += ["--arg", argument]
            done = self.call(
                "atomic-run", bundle, "--device", self.api, "--verbose", *words, *flags
            )
        return re.search(r"variant: (\S+)", done.stdout + done.stderr)[1]


def intel(family, shape, **more):
    settings = {
        "ZE_ENABLE_ALT_DRIVERS": "{lib}/libze_intel_gpu.so.1",
        "NEO_CACHE_PERSISTENT": "0",
        "NEOReadDebugKeys": "1",
        "UseAubStream": "0",
        "SetCommandStreamReceiver": "5",
        "UseExternalAllocatorForSshAndDsh": "0",
        "ProductFamilyOverride": family,
        "HardwareInfoOverride": shape,
    }
    return IdleGPU("intel", "level-zero", settings | more)


def mesa(driver, shim, **more):
    manifest = f"{{root}}/usr/share/vulkan/icd.d/{driver}_icd.json"
    settings = {"VK_DRIVER_FILES": manifest, "SHIM": shim, "MESA_SHADER_CACHE_DISABLE": "1"}
    return IdleGPU("mesa", "vulkan", settings | more)


INTEL = {
    "intel-xe-lp": intel("tgllp", "1x6x16"),
    "intel-xe-hpg": intel("dg2", "8x4x16", ForceDeviceId="0x56a0"),
    "intel-xe-lpg": intel("mtl-h", "2x4x16"),
    "intel-xe-hpc": intel("pvc", "8x8x8"),
    "intel-xe2": intel("bmg", "5x4x8"),
    "intel-xe3": intel("ptl-h", "2x6x8"),
    "intel-xe3p": intel("nvl-p", "2x4x8"),
}
MESA = {
    "radv": mesa("radeon", "amdgpu", AMDGPU_GPU_ID="navi31"),
    "turnip": mesa("freedreno", "freedreno", FD_GPU_ID="740"),
    "nvk": mesa("nouveau", "nouveau", NOUVEAU_CHIPSET="162"),
}
WITH_LOCK = ["intel-xe-lp", "intel-xe-hpg", "intel-xe-lpg"]


class MachineCode(NamedTuple):
    text: str

    def list_messages(self):
        """Gives each fence, atomic, load and store in order, as its kind and its memory."""
        messages = []
        for line in re.findall(r"^.*\bsend.*", self.text, re.M):
            if kind := re.search(r"fence|atomic|load|read|store|write", line):
                # Xe-LP names workgroup memory by the last byte of the message's descriptor.
                is_local = re.search(r"\bslm\b|\bSLM\b|send\.dc.*0x\w{6}FE\b", line)
                name = {"read": "load", "write": "store"}.get(kind[0], kind[0])
                messages.append(f"{name} {'workgroup' if is_local else 'global'}")
        return messages

    def list_atomics(self):
        """Gives the distinct instructions. A wide subgroup issues each in parts."""
        return set(re.findall(r"\bsend.*?; (.*atomic.*)", self.text))

    def has_loop(self):
        """Xe-LP sends a message once for each 4 GiB that the lanes reach, which does not count."""
        code = re.sub(r"^\w+:\n(?=.*\bfbl\b)", "", self.text, flags=re.M)
        labels = set()
        for line in code.splitlines():
            if label := re.match(r"(\w+):", line):
                labels.add(label[1])
            elif labels.intersection(re.findall(r"\bL\d+\b", line)):
                return True
        return False

    def takes_lock(self):
        """The lock is taken by a compare-exchange, and given back by a store after a fence."""
        release = r"(fence\.slm|SLM fence).*\n.*(atomic_store\.slm\.d32|atomic int32 store)"
        return bool(re.search(release, "\n".join(re.findall(r".*\bsend.*", self.text))))


def disassemble(preset, spirv):
    """Gives the machine code of each entry point, for the chip of an Intel preset."""
    gpu = INTEL[preset]
    (ocloc,) = gpu.root.glob("usr/bin/ocloc-*")
    command = gpu.get_command(ocloc)
    chip = gpu.settings["ProductFamilyOverride"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        options = ["-device", chip, "-options", "-ze-opt-greater-than-4GB-buffer-required"]
        options += ["-out_dir", folder, "-output", "code", "-output_no_suffix"]
        call(*command, "compile", "-q", "-spirv_input", "-file", spirv, *options)
        call(*command, "disasm", "-file", folder / "code.bin", "-dump", folder / "parts")
        files = (folder / "parts").glob(".text.*.asm")
        return {file.name.split(".")[2]: MachineCode(file.read_text()) for file in files}

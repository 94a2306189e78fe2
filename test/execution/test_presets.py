"""On each preset, every op compiles to code that the vendor's compiler takes, or is refused.

The compiler runs SPIRV-Tools' validator on every module that it emits. Nothing here is run.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
from conformance import SWEEP, assert_all, check
from devices import IS_THOROUGH
from launch import call
from test_field_output import SPIRV_DIS
from test_intel_compiler import CHIPS

F64, INT64, SYSTEM = "f64 arithmetic", "64-bit atomics", "system scope"
MISSING_FEATURES = {
    "level-zero": [F64, INT64],
    "vulkan": [F64, INT64, SYSTEM],
    "intel-xe-lp": [F64],
    "intel-xe-hpg": [F64],
    **{f"intel-{name}": [] for name in ("xe-lpg", "xe-hpc", "xe2", "xe3", "xe3p")},
    **{f"sm_{sm}": [] for sm in (60, 61, 70, 72, 75, 80, 86, 87, 89, 90, "90a", 100, 103, 120)},
    "sm_62": [SYSTEM],
}
# Every other preset has the instructions of one of these.
DISTINCT = [
    "level-zero",
    "vulkan",
    *CHIPS,
    "intel-xe-lpg",
    "intel-xe3p",
    "sm_60",
    "sm_62",
    "sm_70",
    "sm_90",
]


def list_linked_names(module):
    """Reads the binary, since spirv-dis refuses the capabilities of Xe3P's 16-bit atomics."""
    op_decorate, linkage_attributes = 71, 41
    words, at = np.fromfile(module, np.uint32), 5
    while at < words.size:
        length, opcode = divmod(int(words[at]), 1 << 16)
        if opcode == op_decorate and words[at + 2] == linkage_attributes:
            yield words[at + 3 : at + length].tobytes()
        at += length


def build_spirv(module, target):
    names = list_linked_names(module)
    assert all(name.startswith(b"__spirv_BuiltIn") for name in names), "imports a helper"
    # Debian's ocloc knows none of the newer chips, which test_idle_gpus.py covers.
    if target in ("level-zero", *CHIPS):
        chip = CHIPS.get(target, CHIPS["intel-xe-lp"])
        options = ["-spirv_input", "-file", module, "-device", chip, "-out_dir", module.parent]
        assert "Build succeeded" in call(Path(shutil.which("ocloc")), "compile", *options).stdout


def build_ptx(module, target):
    assert ".extern .func" not in module.read_text(), "imports a helper"
    ptxas = SPIRV_DIS.with_name("ptxas")
    call(ptxas, f"-arch={target}", module, "-o", module.with_suffix(".cubin"))


@pytest.mark.parametrize(
    "target", MISSING_FEATURES if IS_THOROUGH else ["intel-xe-lp", "sm_60", "sm_90"]
)
def test_vendor_compiler_builds_the_sweep(target, tmp_path):
    verdicts = check(*SWEEP, "--target", target, "--prepare", tmp_path, "--dump", tmp_path)
    assert_all(verdicts, "compiled", MISSING_FEATURES[target])
    build, suffix = (build_ptx, "ptx") if target.startswith("sm_") else (build_spirv, "spv")
    modules = list(tmp_path.glob(f"*.{suffix}"))
    assert modules
    for module in modules:
        build(module, target)


@pytest.mark.parametrize("target", DISTINCT)
def test_every_space_order_and_scope_compiles_or_is_refused_at_its_line(target, tmp_path):
    # Each op once, with its result used if it can have one.
    cases = r"(native\.used|^store\..*native\.unused|\.cf64\..*native\.unused)\.O0$"
    if not IS_THOROUGH:
        cases = r"^(subi\.i32|maximumf\.f64|load\.i8|addf\.f16)\..*native\.used\.O0$"
    verdicts = check("--full", "--filter", cases, "--target", target, "--prepare", tmp_path)
    assert_all(verdicts, "compiled", MISSING_FEATURES[target])

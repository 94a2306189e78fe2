"""Seeded random kernels give the serial result, and so the same at -O2 as at -O0."""

from functools import lru_cache

import numpy as np
import pytest
from c_kernels import to_llvm
from devices import GPUS, IS_THOROUGH, LLVM_GPUS, list_own_remarks, list_variants, shadow
from random_kernels import GatheringKernel, RandomKernel

KERNELS = {"intel-by-4": 4, "lavapipe": 6, "pocl": 1} | dict.fromkeys(GPUS, 32)
draw = lru_cache(maxsize=1)(RandomKernel)


def cases():
    """Each device gets kernels of its own."""
    for position, (device, count) in enumerate(KERNELS.items()):
        for seed in range(32 if IS_THOROUGH else count):
            for level in ("-O0", "-O2"):
                yield device, 1000 * position + seed, level


@pytest.mark.parametrize(("device", "seed", "level"), list(cases()), indirect=["device"])
def test_random_kernel(device, seed, level):
    kernel = draw(seed)
    out = device.run(
        kernel.body, kernel.arguments, kernel.grid, kernel.block, [level, "--reassociate"]
    )
    for buffer in kernel.buffers:
        wrong = np.flatnonzero(out[buffer.name] != kernel.expected[buffer.name])
        assert not wrong.size, (
            f"{buffer.kind} on {buffer.element} in %{buffer.name}:\n{kernel.body}"
        )


FORMS = GatheringKernel.FORMS
PRIVATIZED_KERNELS = {
    ("lavapipe", "mlir"): 4,
    ("intel-by-4", "mlir"): 1,
    ("intel-as-iris-xe", "llvm"): 4,
    ("intel-by-4", "llvm"): 3,
    ("pocl", "llvm"): 0,
    ("intel-as-iris-xe", "mlir"): 1,
    **{(gpu, "mlir"): 16 for gpu in GPUS},
    **{(gpu, "llvm"): 16 for gpu in LLVM_GPUS},
}


def privatized_cases():
    """The forms take turns. A seed also picks the launch's shape, so each form meets every one."""
    for position, ((device, language), count) in enumerate(PRIVATIZED_KERNELS.items()):
        for k in range(32 if IS_THOROUGH else count):
            seed = 1001 * position + k + k // len(FORMS) * (len(FORMS) + 1)
            yield device, language, FORMS[k % len(FORMS)], seed


@pytest.mark.parametrize(
    ("device", "language", "form", "seed"), list(privatized_cases()), indirect=["device"]
)
def test_privatized_kernel(device, language, form, seed):
    lacks = ("f64",) if device.name == "intel-as-iris-xe" else ()
    kernel = GatheringKernel(seed, form, language == "llvm", lacks)
    arguments = shadow(kernel.arguments, kernel.expected)
    if language == "llvm":
        source = to_llvm(device, kernel.as_c(arguments))
    else:
        source = kernel.as_mlir(arguments)
    is_promised = form != "overlapping" and seed % 3 != 0
    bundle = device.compile(source, "--reassociate", *["--assume-disjoint"] * is_promised)

    remarks = "\n".join(list_own_remarks(bundle))
    if form == "skipped-barrier":
        assert "because some threads may skip a barrier" in remarks
        assert "folds itself" not in remarks
        assert not list_variants(bundle)
    else:
        assert "a large grid folds itself" in remarks
        assert "a register holds it until the kernel ends" in remarks

    def launch(arguments):
        return device.check(bundle, arguments, kernel.grid, kernel.block, kernel.expected).variant

    assert launch(arguments) == "test"
    # NVPTX has no global id, so its kernels read ids that rule the looping variants out.
    reshapes = form == "separate" and device.driver.api != "cuda"
    if reshapes or (language == "mlir" and form in ("separate", "barrier")):
        apart = {f"{name}_shadow": values[:1] for name, values in kernel.expected.items()}
        assert launch(arguments | apart) in list_variants(bundle)

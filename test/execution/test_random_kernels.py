"""Seeded random kernels give the serial result, and so the same at -O2 as at -O0."""

from functools import lru_cache

import numpy as np
import pytest
from devices import GPUS, IS_THOROUGH
from random_kernels import RandomKernel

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

"""What a case is: a few lines of MLIR that every thread runs on operands of its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .formats import Type

THREADS, BLOCK = 768, 64
OPERAND_NAMES, RESULT_NAMES = "abcdef", "rstuvw"
APIS = {
    "All": ("level-zero", "vulkan", "cuda"),
    "NotVulkan": ("level-zero", "cuda"),
    "PTX": ("cuda",),
}


class Tolerance(NamedTuple):
    """An error of up to `ulps` units in the last place of the result, or of `floor` if larger.

    A complex result goes by its modulus. Only the threads whose operands pass `where` count. NaN
    and the infinities must match, and so must the sign of a real zero unless `either_zero`.
    """

    ulps: float = 0
    floor: float = 0
    where: Callable | None = None
    either_zero: bool = False


EXACT = Tolerance()
EITHER_ZERO = Tolerance(either_zero=True)


@dataclass(frozen=True)
class Case:
    """Computes `%r`, `%s`, ... from `%a`, `%b`, ..., which have the types of the signature.

    A signature is as in `vector<3xf32>, index in 0..2 -> f32`. An operand gets edge values and
    random ones, or whole numbers in the range that it names. A memref operand is global memory of
    the thread's own, and is compared afterwards, with the bytes that follow it.

    The text is as kernels.py takes it. If it starts with a comment, that is the name of the case.
    """

    signature: str
    text: str
    prepare: Callable | None = None
    """Maps one element of each operand to operands for which the result is defined."""
    reference: Callable | None = None
    """Stands in for upstream's lowering. It takes and gives arrays with a row for each thread, and
    may write to those of memrefs."""
    tolerance: Tolerance = EXACT
    vulkan_tolerance: Tolerance | None = None
    apis: str = "All"
    vulkan_refuses: bool = False
    helpers: str = ""

    @cached_property
    def name(self):
        title = re.match(r"\s*// (.*)", self.text)
        return f"{title[1] if title else ' '.join(self.text.split())} ({self.signature})"

    @cached_property
    def operands(self):
        return self.parse_types(0)

    @cached_property
    def results(self):
        return self.parse_types(1)

    def parse_types(self, side):
        spelt = self.signature.split("->")[side].strip()
        return tuple(Type.parse(text) for text in spelt.split(", ") if text)

    def runs_on(self, api):
        return api in APIS[self.apis] and not (api == "vulkan" and self.vulkan_refuses)

    def get_tolerance(self, api):
        return (api == "vulkan" and self.vulkan_tolerance) or self.tolerance


def each(function, operands=1, results=1):
    """Makes a reference of a function of Python numbers."""
    return np.frompyfunc(function, operands, results)

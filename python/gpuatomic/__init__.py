"""Compiles GPU kernels with atomics, and runs them on NumPy arrays and CUDA tensors."""

from . import _core
from ._bundle import Bundle, Explanation, Parameter
from ._compile import compile
from ._core import CompileError, Error
from ._device import Device, DeviceArray, DeviceInfo, LaunchResult, Program, devices
from ._scatter import histogram, scatter_reduce, synchronize

__version__ = _core.version

__all__ = [
    "Bundle",
    "CompileError",
    "Device",
    "DeviceArray",
    "DeviceInfo",
    "Error",
    "Explanation",
    "LaunchResult",
    "Parameter",
    "Program",
    "compile",
    "devices",
    "histogram",
    "scatter_reduce",
    "synchronize",
]

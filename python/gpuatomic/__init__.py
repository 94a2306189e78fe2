"""Compiles GPU kernels with atomics, and runs them on NumPy arrays and CUDA tensors."""

from . import _core
from ._bundle import Bundle, Explanation, Parameter
from ._compile import compile
from ._core import CompileError, Error
from ._device import Device, DeviceArray, DeviceInfo, LaunchResult, Program, devices
from ._exact import ExactSum
from ._histogram import bincount, histogram, histogramdd
from ._places import synchronize
from ._scatter import scatter_argmax, scatter_argmin, scatter_reduce

__version__ = _core.version

__all__ = [
    "Bundle",
    "CompileError",
    "Device",
    "DeviceArray",
    "DeviceInfo",
    "Error",
    "ExactSum",
    "Explanation",
    "LaunchResult",
    "Parameter",
    "Program",
    "bincount",
    "compile",
    "devices",
    "histogram",
    "histogramdd",
    "scatter_argmax",
    "scatter_argmin",
    "scatter_reduce",
    "synchronize",
]

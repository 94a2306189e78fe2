"""Devices, the arrays on them, and launches."""

import json
import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._bundle import Bundle, Parameter
from ._dlpack import get_stream, view_cuda_tensor, view_oneapi_tensor
from ._staging import HostArgument, Staging, get_bytes, view_host_array
from ._tensors import note_change
from ._types import Array, get_type, make_scalar


@dataclass(frozen=True)
class DeviceInfo:
    id: str
    name: str
    is_gpu: bool


class LaunchResult(NamedTuple):
    variant: str
    """The entry point that the launch plan chose."""
    milliseconds: float | None
    """The time on the device, if the launch was timed."""


def devices() -> list[DeviceInfo]:
    """Lists the devices of this machine."""
    return [DeviceInfo(*fields) for fields in _core.devices()]


class Device:
    """An open device. Several threads may use it at once."""

    def __init__(self, id: str = "") -> None:
        """Opens `level-zero`, `vulkan` or `cuda`, each with an optional `:N`.

        The default is the first GPU, or else the CPU device.
        """
        self._open(_core.open_device(id), is_adopted=False)

    @classmethod
    def adopt_level_zero(
        cls,
        context: int,
        device: int,
        *,
        queue: int = 0,
        queue_group: int = 0,
        immediate_list: int = 0,
    ) -> "Device":
        """Works in another library's context, whose oneAPI tensors `launch` then uses in place.

        The arguments are the addresses in Level Zero's handles, which must outlive the device. With
        a queue and its group's ordinal, or an immediate list, a launch follows the work there.
        """
        adopted = cls.__new__(cls)
        handle = _core.adopt_level_zero(context, device, queue, queue_group, immediate_list)
        adopted._open(handle, is_adopted=True)
        return adopted

    def _open(self, handle: _core.Device, is_adopted: bool) -> None:
        self._handle = handle
        self._is_adopted = is_adopted
        self.id, self.name, self.is_gpu = self._handle.info()
        self.target: dict[str, Any] = json.loads(self._handle.target())

    def __repr__(self) -> str:
        return f"<Device {self.id}: {self.name}>"

    def upload(self, array: ArrayLike) -> "DeviceArray":
        """Copies an array to the device, where it stays between launches."""
        return DeviceArray(self, np.asarray(array))

    def load(self, bundle: Bundle) -> "Program":
        """Refuses a bundle that needs what the device lacks. Needs no compiler."""
        return Program(self, bundle)


_shared_devices: dict[str, Device] = {}


def get_device(device: Device | str | None) -> Device:
    """Opens a device that is given by name only once."""
    if isinstance(device, Device):
        return device
    id = device or ""
    # There is no lock, since a forked child could inherit it held.
    return _shared_devices.get(id) or _shared_devices.setdefault(id, Device(id))


class DeviceArray:
    """A dense row-major array in a device's memory."""

    def __init__(self, device: Device, array: Array) -> None:
        get_type(array.dtype)
        array = np.asarray(array, array.dtype.newbyteorder("="), order="C")
        self._allocate(device, array.shape, array.dtype)
        self._buffer.write(0, get_bytes(array))

    @classmethod
    def _empty(cls, device: Device, shape: tuple[int, ...], dtype: np.dtype[Any]) -> "DeviceArray":
        array = cls.__new__(cls)
        array._allocate(device, shape, dtype)
        return array

    def _allocate(self, device: Device, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.device = device
        self.shape = shape
        self.dtype = dtype
        self._strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        if (size := math.prod(shape) * dtype.itemsize) >> 64:
            raise ValueError(f"an array of shape {shape} is too large")
        self._buffer = device._handle.allocate(size, False)

    def __repr__(self) -> str:
        return f"<DeviceArray {self.shape} of {self.dtype} on {self.device.id}>"

    def numpy(self) -> Array:
        """Waits for earlier launches, and copies the array to the host."""
        array = np.empty(self.shape, self.dtype)
        self._buffer.read(get_bytes(array))
        return array

    def _view(self, wanted: str | None = None) -> _core.Argument:
        return self._buffer.view(get_type(self.dtype, wanted), 0, self.shape, self._strides)


def _get_extents(name: str, value: int | Sequence[int]) -> list[int]:
    if type(value) is int and 0 <= value < 1 << 64:
        return [value, 1, 1]
    extents = list(map(operator.index, value if isinstance(value, Sequence) else [value]))
    if not 1 <= len(extents) <= 3 or not all(0 <= extent < 1 << 64 for extent in extents):
        raise ValueError(f"{name} takes one to three counts, not {value}")
    return extents + [1] * (3 - len(extents))


def _get_size(value: int) -> int:
    if not 0 <= operator.index(value) < 1 << 64:
        raise ValueError(f"workgroup memory cannot have {value} bytes")
    return operator.index(value)


class Program:
    """A bundle that is loaded on a device. Several threads may launch at once."""

    def __init__(self, device: Device, bundle: Bundle) -> None:
        self.device = device
        self.bundle = bundle
        self._handle = device._handle.load(bundle._handle)

    def launch(
        self,
        *arguments: Any,
        grid: int | Sequence[int],
        block: int | Sequence[int],
        kernel: str = "",
        stream: Any = None,
        timed: bool = False,
        shared_bytes: int = 0,
    ) -> LaunchResult:
        """Runs a kernel, by default the only one. `grid` counts workgroups.

        An argument is a number, a `DeviceArray`, a host array, which is copied to the device and
        back, or a CUDA tensor, which is used in place. With CUDA tensors and no host array the
        call only queues the work, on `stream` or else on the tensors' current stream.

        The argument for an OpenCL `local` pointer is its size in bytes. `shared_bytes` is the size
        of CUDA's and MLIR's dynamic shared memory.
        """
        if kernel not in self.bundle.kernels:
            kernel = self.bundle._handle.find_kernel(kernel)
        parameters = self.bundle.kernels[kernel]
        if len(arguments) != len(parameters):
            raise TypeError(f"'{kernel}' takes {len(parameters)} arguments, not {len(arguments)}")

        stream = get_stream(stream)
        is_given = stream is not None
        views: list[Any] = []
        on_host = []
        for position, (value, parameter) in enumerate(zip(arguments, parameters, strict=True)):
            try:
                view = self._view_in_place(value, parameter, stream, is_given or stream is None)
                views.append(view)
                if view is None:
                    on_host.append(HostArgument(position, view_host_array(value), parameter))
                    get_type(on_host[-1].array.dtype)
                elif stream is None and view.cuda_device is not None:
                    stream = view.stream
            except (TypeError, OverflowError) as error:
                raise type(error)(f"'{kernel}': argument {position}: {error}") from None

        staging = Staging(self.device._handle, on_host) if on_host else None
        if staging:
            for position, view in staging.get_views():
                views[position] = view
        variant, milliseconds = self._handle.launch(
            kernel,
            tuple(views),
            _get_extents("grid", grid),
            _get_extents("block", block),
            stream,
            timed,
            _get_size(shared_bytes),
        )
        if staging:
            for position in staging.copy_back():
                note_change(arguments[position])
        return LaunchResult(variant, milliseconds if timed else None)

    def _view_in_place(
        self, value: Any, parameter: Parameter, stream: int | None, is_ready: bool
    ) -> _core.Argument | None:
        """Gives None for what is not on the device yet."""
        if parameter.kind == "local":
            return _core.local(_get_size(value))
        if parameter.kind == "scalar":
            if not isinstance(value, int | float | complex | np.number | np.bool_):
                raise TypeError(f"expected a scalar {parameter.type}, not {type(value).__name__}")
            return make_scalar(value, parameter.type)
        if isinstance(value, DeviceArray):
            if value.device is not self.device:
                raise TypeError("the array was uploaded through another Device")
            return value._view(parameter.type)
        if self.device._is_adopted:
            return view_oneapi_tensor(value)
        view = view_cuda_tensor(value, stream, is_ready)
        if view and self.device.id != f"cuda:{view.cuda_device}":
            raise TypeError(f"the tensor is on cuda:{view.cuda_device}, not on {self.device.id}")
        return view

"""Where a ready-made operation runs, and how its operands get there."""

import ctypes
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from . import _core
from ._device import Device, DeviceArray, get_device
from ._dlpack import get_stream, view_cuda_tensor
from ._launches import Launch, get_plan
from ._layouts import Shape
from ._staging import view_host_array
from ._tensors import find_torch, get_torch_dtype
from ._types import Array, get_dtype, get_element_type

_STRAY = "an index was out of range in a call on {}; its update was skipped"


def _view_device_array(array: DeviceArray) -> _core.Argument:
    return array._buffer.view(get_element_type(array.dtype), 0, array.shape, array._strides)


def read_host_array(value: Any) -> Array:
    return view_host_array(value) if find_torch(value) else np.asarray(value)


class Place:
    """One call on host arrays and device arrays. Its launches are over when they return."""

    stream: int | None = None

    def __init__(self, device: Device, operands: tuple[Any, ...]) -> None:
        self.device = device
        self._operands = operands
        self._flag: DeviceArray | None = None

    @property
    def is_on_device(self) -> bool:
        """Whether the results stay on the device."""
        return any(isinstance(operand, DeviceArray) for operand in self._operands)

    @property
    def allocates_freely(self) -> bool:
        """Whether `allocate` adds no wait for the device to the call."""
        return True

    def get_host_array(self, value: Any) -> Array | None:
        """Gives None for what is on the device already."""
        return None if isinstance(value, DeviceArray) else read_host_array(value)

    def view(self, name: str, value: Any) -> _core.Argument:
        array = self.get_host_array(value)
        if array is not None:
            return self.upload(array)
        if value.device is not self.device:
            raise TypeError(f"the {name} array was uploaded through another Device")
        return _view_device_array(value)

    def view_output(self, value: Any) -> _core.Argument:
        return self.view("output", value)

    def upload(self, array: Array) -> _core.Argument:
        """Copies each element of a broadcast array once."""
        once = array[(*(slice(None if stride else 1) for stride in array.strides), ...)]
        view = _view_device_array(self.device.upload(once))
        strides = [a if b else 0 for a, b in zip(view.layout()[2], array.strides, strict=True)]
        return view.as_strided(0, array.shape, strides)

    def allocate(self, type: str, shape: Shape) -> tuple[Any, _core.Argument]:
        """Gives a new array, which is not cleared, and its view."""
        array = DeviceArray._empty(self.device, shape, get_dtype(type))
        return array, _view_device_array(array)

    def read(self, array: Any) -> Array:
        """Copies what `allocate` gave to the host."""
        result: Array = array.numpy()
        return result

    def export(self, array: Any) -> Any:
        """Makes a result of the operands' kind from what `allocate` gave, or from its copy."""
        if self.is_on_device:
            return array
        array = array if isinstance(array, np.ndarray) else self.read(array)
        if torch := find_torch(*self._operands):
            dtype = get_torch_dtype(torch, get_element_type(array.dtype))
            tensor = torch.empty(array.shape, dtype=dtype, device="cpu")
            view_host_array(tensor)[...] = array
            return tensor
        return array

    def _get_stray(self) -> _core.Argument:
        self._flag = self._flag or self.device.upload(np.zeros(1, np.int32))
        return self._flag._view()

    def report_strays(self) -> None:
        if self._flag and self._flag.numpy()[0]:
            raise IndexError(_STRAY.format(self.device.id))

    def run(
        self, views: dict[str, _core.Argument], make: Callable[..., None], request: tuple[Any, ...]
    ) -> None:
        """Runs what a function of `_plans` makes of a request."""
        plan = get_plan(self.device, make, request)
        views["stray"] = self._get_stray()
        if plan.constants:
            views.update(plan.constants)
        for slot, layout in plan.temporaries:
            views[slot] = self.allocate(layout.type, layout.shape)[1]
        for program, grid, block, select in plan.launches:
            program.launch("", select(views), grid, block, self.stream, False, 0)


class _CUDADevice:
    """A device with a flag in host memory, which the host reads without waiting for the GPU."""

    def __init__(self, ordinal: int) -> None:
        self.device = get_device(f"cuda:{ordinal}")
        self._buffer = self.device._handle.allocate(4, True)
        self.flag = ctypes.c_int32.from_address(self._buffer.address())
        self.flag.value = 0
        self.stray = self._buffer.view("i32", 0, [1], [1])
        self.shortcuts: dict[Hashable, Launch | None] = {}

    def wait(self) -> None:
        self._buffer.read(np.empty(4, np.uint8))

    def report_strays(self) -> None:
        if self.flag.value:
            # A kernel that is still running would set the flag again.
            self.wait()
            self.flag.value = 0
            raise IndexError(_STRAY.format(self.device.id))


_cuda_devices: dict[int, _CUDADevice] = {}


def get_cuda_device(ordinal: int) -> _CUDADevice:
    """Also reports the strays of earlier calls."""
    cuda = _cuda_devices.get(ordinal) or _cuda_devices.setdefault(ordinal, _CUDADevice(ordinal))
    if cuda.flag.value:
        cuda.report_strays()
    return cuda


class CUDAPlace(Place):
    """One call on CUDA tensors. It only queues work, and reports the strays of earlier calls."""

    is_on_device = True

    def __init__(self, tensor: Any, view: _core.Argument, stream: int | None) -> None:
        self._ordinal = view.cuda_device or 0
        cuda = get_cuda_device(self._ordinal)
        self.device, self._stray = cuda.device, cuda.stray
        self._tensor, self._view = tensor, view
        self._is_stream_given = stream is not None
        self.stream = view.stream if stream is None else stream

    @property
    def allocates_freely(self) -> bool:
        """PyTorch's allocator does not wait for the GPU, but serves only the current stream."""
        return not self._is_stream_given and find_torch(self._tensor) is not None

    def get_host_array(self, value: Any) -> None:
        return None

    def view(self, name: str, value: Any) -> _core.Argument:
        if value is self._tensor:
            return self._view
        if isinstance(value, DeviceArray) and value.device.id == self.device.id:
            return _view_device_array(value)
        view = view_cuda_tensor(value, self.stream, self._is_stream_given)
        if not view or view.cuda_device != self._ordinal:
            raise TypeError(f"the {name} must be on {self.device.id}, as the other arguments are")
        return view

    def view_output(self, value: Any) -> _core.Argument:
        if value is self._tensor:
            view = self._view
        elif isinstance(value, np.ndarray):
            raise TypeError("a CUDA tensor needs an output that is a CUDA tensor")
        else:
            view = self.view("output", value)
        # PyTorch's allocator deals in blocks of 512 bytes, and only its storages can be resized.
        if view.ends_inside_word() and find_torch(value) and value.untyped_storage().resizable():
            view.mark_padded()
        return view

    def allocate(self, type: str, shape: Shape) -> tuple[Any, _core.Argument]:
        if not self.allocates_freely:
            return super().allocate(type, shape)
        torch = find_torch(self._tensor)
        tensor = torch.empty(shape, dtype=get_torch_dtype(torch, type), device=self._tensor.device)
        return tensor, self.view_output(tensor)

    def read(self, array: Any) -> Array:
        return view_host_array(array.cpu()) if find_torch(array) else super().read(array)

    def _get_stray(self) -> _core.Argument:
        return self._stray

    def report_strays(self) -> None:
        pass


def find_place(operands: tuple[Any, ...], device: Device | str | None, stream: Any = None) -> Place:
    """Follows the first operand that is on a device. Host arrays go to `device`."""
    if stream is not None:
        stream = get_stream(stream)
    for operand in operands:
        if view := view_cuda_tensor(operand, stream):
            place: Place = CUDAPlace(operand, view, stream)
            break
    else:
        if stream is not None:
            raise TypeError("a stream needs an output that is a CUDA tensor")
        homes = [operand.device for operand in operands if isinstance(operand, DeviceArray)]
        place = Place(homes[0] if homes else get_device(device), operands)
    if device is not None and get_device(device).id != place.device.id:
        raise ValueError(f"the arrays are on {place.device.id}, not on {get_device(device).id}")
    return place


def synchronize() -> None:
    """Waits for the scatters on CUDA tensors. Raises `IndexError` if an index was out of range."""
    for cuda in list(_cuda_devices.values()):
        cuda.wait()
        cuda.report_strays()

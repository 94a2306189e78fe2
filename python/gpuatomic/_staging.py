"""Copies of host arrays on a device, for the time of a launch."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from . import _core
from ._bundle import Parameter
from ._tensors import find_torch, view_cpu_tensor
from ._types import Array, get_type

# A copy starts at the same offset from this boundary as the original, so its elements are aligned.
_ALIGNMENT = 16


def view_host_array(value: Any) -> Array:
    """Gives a NumPy array that shares its memory with `value`."""
    if isinstance(value, np.ndarray):
        return value
    if torch := find_torch(value):
        return view_cpu_tensor(torch, value)
    if hasattr(value, "__dlpack__"):
        return np.from_dlpack(value)
    raise TypeError(f"expected a NumPy array or a DLPack tensor, not {type(value).__name__}")


def get_bytes(array: Array) -> Array:
    """Views a contiguous array as bytes."""
    return array.reshape(-1).view(np.uint8)


def _get_address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


@dataclass
class HostArgument:
    position: int
    array: Array
    parameter: Parameter


def _group_by_overlap(arguments: list[HostArgument]) -> Iterator[list[HostArgument]]:
    group: list[HostArgument] = []
    group_end = 0
    for argument in sorted(arguments, key=lambda argument: byte_bounds(argument.array)):
        begin, end = byte_bounds(argument.array)
        if argument.array.size == 0:
            yield [argument]
            continue
        if group and begin >= group_end:
            yield group
            group = []
        group.append(argument)
        group_end = max(group_end, end)
    if group:
        yield group


def _share_elements(group: list[HostArgument]) -> bool:
    """Two columns of one matrix have overlapping bounds, and yet nothing in common."""
    try:
        return any(
            np.shares_memory(first.array, second.array, max_work=10_000)  # type: ignore[arg-type]
            for count, first in enumerate(group)
            for second in group[:count]
        )
    except np.exceptions.TooHardError:
        return True


def _is_addressable(array: Array) -> bool:
    steps = (_get_address(array), *array.strides)
    return array.dtype.isnative and all(step % array.itemsize == 0 for step in steps)


def _get_device_layout(argument: HostArgument) -> Array:
    """Gives the array itself where the kernel takes its layout, else a dense copy."""
    array = argument.array
    if argument.parameter.strides and _is_addressable(array):
        return array
    dense = np.asarray(array, array.dtype.newbyteorder("="), order="C")
    return dense if _is_addressable(dense) else dense.copy()


class _Region:
    """One buffer that holds some arrays as they lie in host memory, overlaps and gaps too."""

    def __init__(self, device: _core.Device, members: list[tuple[HostArgument, Array]]) -> None:
        self._members = members
        bounds = [byte_bounds(layout) for _, layout in members]
        self._begin = min(begin for begin, _ in bounds) // _ALIGNMENT * _ALIGNMENT
        self._size = max(end for _, end in bounds) - self._begin
        self._buffer = device.allocate(max(self._size, 0), False)
        if len(members) == 1 and members[0][1].flags.c_contiguous:
            self._begin, self._size = _get_address(members[0][1]), members[0][1].nbytes
            self._buffer.write(0, get_bytes(members[0][1]))
            return
        image = np.zeros(self._size, np.uint8)
        for _, layout in members:
            self._find(layout, image)[...] = layout
        self._buffer.write(0, image)

    def _find(self, layout: Array, image: Array) -> Array:
        offset = _get_address(layout) - self._begin
        return np.ndarray(layout.shape, layout.dtype, image, offset, layout.strides)

    def get_views(self) -> Iterator[tuple[int, _core.Argument]]:
        for argument, layout in self._members:
            type = get_type(layout.dtype, argument.parameter.type)
            offset = _get_address(layout) - self._begin
            strides = [stride // layout.itemsize for stride in layout.strides]
            yield argument.position, self._buffer.view(type, offset, layout.shape, strides)

    def get_changes(self) -> Iterator[tuple[HostArgument, Array]]:
        image = np.empty(self._size, np.uint8)
        self._buffer.read(image)
        for argument, layout in self._members:
            if layout.size and (result := self._find(layout, image)).tobytes() != layout.tobytes():
                yield argument, result


class Staging:
    """Uploads arrays. Those that share memory on the host share it on the device."""

    def __init__(self, device: _core.Device, arguments: list[HostArgument]) -> None:
        self._regions = []
        for group in _group_by_overlap(arguments):
            if not _share_elements(group):
                self._regions += [_Region(device, [(a, _get_device_layout(a))]) for a in group]
            elif all(_is_addressable(argument.array) for argument in group):
                self._regions.append(_Region(device, [(a, a.array) for a in group]))
            else:
                raise ValueError("arrays that overlap must be aligned and in native byte order")

    def get_views(self) -> Iterator[tuple[int, _core.Argument]]:
        for region in self._regions:
            yield from region.get_views()

    def copy_back(self) -> list[int]:
        """Writes only to the arrays that the kernel changed, and gives their positions."""
        changes = [change for region in self._regions for change in region.get_changes()]
        for argument, _ in changes:
            if not argument.array.flags.writeable:
                raise ValueError(
                    f"the kernel changed argument {argument.position}, a read-only array"
                )
        for argument, result in changes:
            argument.array[...] = result
        return [argument.position for argument, _ in changes]

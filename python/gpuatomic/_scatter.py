"""Ready-made scatters, on host arrays and on CUDA tensors."""

import ctypes
import functools
import math
import operator
import threading
from typing import Any, Literal, TypeVar

import numpy as np

from . import _core
from ._device import Device, get_device
from ._dlpack import get_stream, view_cuda_tensor
from ._kernels import Scatter
from ._staging import view_host_array
from ._types import Array, get_type

_T = TypeVar("_T")
_Shape = tuple[int, ...]
_Layout = tuple[str, bool, _Shape, bool]
"""What `Argument.layout` gives."""


def _check_shapes(reduce: str, out: _Shape, index: _Shape, values: _Shape | None) -> None:
    if len(out) not in ((1,) if reduce == "count" else (1, 2)):
        raise ValueError(f"the output cannot have {len(out)} dimensions")
    if len(index) != 1:
        raise ValueError(f"the index must have one dimension, not {len(index)}")
    if values is not None and values != index + out[1:]:
        raise ValueError(f"the values must have the shape {index + out[1:]}, not {values}")


def _check_kernel(kernel: Scatter) -> None:
    is_integer = kernel.type.startswith("i")
    if (
        kernel.type == "i1"
        or (kernel.reduce == "count" and not is_integer)
        or (kernel.type.startswith("complex") and kernel.reduce != "sum")
    ):
        raise TypeError(f"there is no '{kernel.reduce}' of {kernel.type}")
    if kernel.index_type not in ("i32", "i64"):
        raise TypeError(f"the index must hold int32 or int64, not {kernel.index_type}")
    if kernel.reproducible and kernel.reduce == "prod" and not is_integer:
        raise ValueError("a product of floats cannot be made reproducible")


@functools.lru_cache(maxsize=256)
def _load(device: Device, kernel: Scatter) -> _core.Program:
    _check_kernel(kernel)
    return device.load(kernel.compile(device))._handle


@functools.lru_cache(maxsize=4096)
def _plan(
    device: Device, reduce: str, reproducible: bool, out: _Layout, index: _Layout, *values: _Layout
) -> tuple[_core.Program, _Shape, _Shape]:
    """Checks the layouts, and gives the program, the grid and the block for them."""
    type, is_unsigned, shape, _ = out
    index_type, has_unsigned_index, rows, _ = index
    if has_unsigned_index:
        raise TypeError("the index must hold int32 or int64, not unsigned integers")
    if values and values[0][0] != type:
        raise TypeError(f"the values are {values[0][0]}, but the output is {type}")
    _check_shapes(reduce, shape, rows, values[0][2] if values else None)

    is_dense = all(layout[3] for layout in (out, index, *values))
    kernel = Scatter(reduce, type, is_unsigned, index_type, len(shape), is_dense, reproducible)
    block = min(256, device.target["max_workgroup_size"])
    grid = -(-math.prod(rows + shape[1:]) // block)
    return _load(device, kernel), (grid, 1, 1), (block, 1, 1)


class _CUDADevice:
    """A device with a flag in host memory, which the host reads without waiting for the GPU."""

    def __init__(self, ordinal: int) -> None:
        self.device = get_device(f"cuda:{ordinal}")
        self._buffer = self.device._handle.allocate(4, True)
        self._flag = ctypes.c_int32.from_address(self._buffer.address())
        self._flag.value = 0
        self.stray = self._buffer.view("i32", 0, [1], [1])

    def wait(self) -> None:
        self._buffer.read(np.empty(4, np.uint8))

    def report_strays(self) -> None:
        if self._flag.value:
            # A kernel that is still running would set the flag again.
            self.wait()
            self._flag.value = 0
            raise IndexError(
                f"an index was out of range in a call on {self.device.id}; its update was skipped"
            )


_cuda_devices: dict[int, _CUDADevice] = {}
_cuda_devices_lock = threading.Lock()


def _get_cuda_device(ordinal: int) -> _CUDADevice:
    with _cuda_devices_lock:
        if ordinal not in _cuda_devices:
            _cuda_devices[ordinal] = _CUDADevice(ordinal)
        return _cuda_devices[ordinal]


def _view_beside(
    out: _core.Argument, name: str, tensor: Any, stream: int, is_ready: bool
) -> _core.Argument:
    view = view_cuda_tensor(tensor, stream, is_ready)
    if not view or view.cuda_device != out.cuda_device:
        raise TypeError(f"the {name} must be on cuda:{out.cuda_device}, as the output is")
    if view.overlaps(out):
        raise ValueError(f"the {name} and the output overlap")
    return view


def _scatter_on_cuda(
    reduce: str,
    out: _core.Argument,
    index: Any,
    values: Any,
    reproducible: bool,
    device: Device | str | None,
    stream: int | None,
) -> None:
    ordinal = out.cuda_device or 0
    cuda = _cuda_devices.get(ordinal) or _get_cuda_device(ordinal)
    if device is not None and get_device(device).id != cuda.device.id:
        raise ValueError(f"the tensors are on {cuda.device.id}, not on {get_device(device).id}")
    cuda.report_strays()

    is_given = stream is not None
    stream = out.stream if stream is None else stream
    views = [out, _view_beside(out, "index", index, stream, is_given)]
    if reduce != "count":
        views.append(_view_beside(out, "values", values, stream, is_given))
    layouts = map(_core.Argument.layout, views)
    program, grid, block = _plan(cuda.device, reduce, reproducible, *layouts)
    program.launch("", (*views, cuda.stray), grid, block, stream, False, 0)


def _read_index(index: Any, limit: int) -> Array:
    """Checks the range here, where the message can name the index and nothing is changed yet."""
    keys = np.asarray(index)
    if keys.size and keys.dtype.kind not in "iu":
        raise TypeError(f"the index must hold integers, not {keys.dtype}")
    if keys.size and not 0 <= int(keys.min()) <= int(keys.max()) < limit:
        at = np.flatnonzero((keys < 0) | (keys >= limit))[0]
        raise IndexError(f"index {keys.flat[at]} at position {at} is out of range for size {limit}")
    return keys.astype(np.int32 if limit <= 1 << 31 else np.int64, copy=False)


def _scatter_on_host(
    reduce: str,
    out: Array,
    index: Any,
    values: Any,
    reproducible: bool,
    device: Device,
) -> None:
    if not out.flags.writeable:
        raise ValueError("the output is read-only")
    if reduce != "count":
        values = np.asarray(values)
        if values.size and not np.can_cast(values.dtype, out.dtype, "same_kind"):
            raise TypeError(f"the values are {values.dtype}, but the output is {out.dtype}")
        values = values.astype(out.dtype, copy=False)
    _check_shapes(reduce, out.shape, np.shape(index), None if values is None else values.shape)
    index = _read_index(index, len(out))

    given = (out, index) if values is None else (out, index, values)
    layouts = [(get_type(a.dtype), a.dtype.kind == "u", a.shape, True) for a in given]
    program, grid, block = _plan(device, reduce, reproducible, *layouts)
    arrays = [device.upload(array) for array in (*given, np.zeros(1, np.int32))]
    program.launch("", tuple(array._view() for array in arrays), grid, block, None, False, 0)
    out[...] = arrays[0].numpy()


def _scatter(
    reduce: str,
    out: Any,
    index: Any,
    values: Any,
    reproducible: bool,
    device: Device | str | None,
    stream: Any,
) -> None:
    stream = get_stream(stream)
    if view := view_cuda_tensor(out, stream):
        _scatter_on_cuda(reduce, view, index, values, reproducible, device, stream)
    elif stream is not None or view_cuda_tensor(index, None) or view_cuda_tensor(values, None):
        raise TypeError("a stream or a CUDA tensor needs an output that is a CUDA tensor")
    else:
        out = view_host_array(out)
        _scatter_on_host(reduce, out, index, values, reproducible, get_device(device))


def scatter_reduce(
    out: _T,
    index: Any,
    values: Any,
    reduce: Literal["sum", "prod", "min", "max"] = "sum",
    *,
    reproducible: bool = False,
    device: Device | str | None = None,
    stream: Any = None,
) -> _T:
    """Combines `values[i]` into `out[index[i]]` for every `i`, in place, and returns `out`.

    With two dimensions these are rows. `reproducible` makes a float sum exact, rounded once.
    An index outside `range(len(out))` raises `IndexError`: for host arrays at once, and for CUDA
    tensors, whose work is only queued, in a later call or in `synchronize`.
    """
    if reduce not in ("sum", "prod", "min", "max"):
        raise ValueError(f"reduce must be 'sum', 'prod', 'min' or 'max', not {reduce!r}")
    _scatter(reduce, out, index, values, reproducible, device, stream)
    return out


def histogram(
    index: Any,
    bins: int | None = None,
    *,
    out: Any = None,
    device: Device | str | None = None,
    stream: Any = None,
) -> Any:
    """Counts how often each index occurs, into `bins` new int64 counters or on top of `out`.

    CUDA tensors need `out`. An index out of range is treated as in `scatter_reduce`.
    """
    if (bins is None) == (out is None):
        raise TypeError("give either the number of bins or an output")
    if bins is None:
        _scatter("count", out, index, None, False, device, stream)
        return out
    # 32-bit counters are faster, and every device has them.
    counts = np.zeros(operator.index(bins), np.int32 if len(index) < 1 << 31 else np.int64)
    _scatter("count", counts, index, None, False, device, stream)
    return counts.astype(np.int64, copy=False)


def synchronize() -> None:
    """Waits for the scatters on CUDA tensors. Raises `IndexError` if an index was out of range."""
    for cuda in list(_cuda_devices.values()):
        cuda.wait()
        cuda.report_strays()

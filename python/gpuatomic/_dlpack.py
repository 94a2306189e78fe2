"""Other libraries' CUDA and oneAPI tensors, without a copy."""

import sys
from typing import Any

from . import _core

_CUDA_DEVICE_TYPES = (2, 13)
_ONEAPI_DEVICE_TYPE = 14
# DLPack's name for CUDA's default stream. The driver takes it too.
_LEGACY_STREAM = 1


def get_stream(stream: Any) -> int | None:
    """Takes a handle, or a stream object of PyTorch, CuPy or cuda.core."""
    if stream is None or isinstance(stream, int):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for name in ("cuda_stream", "ptr"):
        if hasattr(stream, name):
            return int(getattr(stream, name))
    raise TypeError(f"a {type(stream).__name__} is not a CUDA stream")


def _get_current_stream(tensor: Any, ordinal: int) -> int:
    """Without an exchange table DLPack cannot tell, so ask the libraries that are known."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(tensor, torch.Tensor):
        return int(torch.cuda.current_stream(ordinal).cuda_stream)
    if cupy and isinstance(tensor, cupy.ndarray):
        return int(cupy.cuda.get_current_stream(ordinal).ptr)
    return 0


def view_cuda_tensor(
    tensor: Any, stream: int | None, is_ready: bool = True
) -> _core.Argument | None:
    """Gives None for anything but a DLPack tensor in CUDA memory.

    Unless the tensor `is_ready` on `stream`, that stream waits for the tensor's own.
    """
    if argument := _core.from_exchange(tensor):
        if argument.cuda_device is None:
            return None
        # Only `__dlpack__` makes one stream wait for another.
        if is_ready or (argument.stream or _LEGACY_STREAM) == (stream or _LEGACY_STREAM):
            return argument
    if not hasattr(tensor, "__dlpack_device__"):
        return None
    device_type, ordinal = tensor.__dlpack_device__()
    if device_type not in _CUDA_DEVICE_TYPES:
        return None
    if stream is None:
        stream = _get_current_stream(tensor, ordinal)
    if getattr(tensor, "requires_grad", False):
        tensor = tensor.detach()  # PyTorch would refuse to export it.
    return _core.from_capsule(tensor.__dlpack__(stream=stream or _LEGACY_STREAM), stream)


def view_oneapi_tensor(tensor: Any) -> _core.Argument | None:
    """Gives None for anything but a DLPack tensor in oneAPI's memory."""
    if (
        not hasattr(tensor, "__dlpack_device__")
        or tensor.__dlpack_device__()[0] != _ONEAPI_DEVICE_TYPE
    ):
        return None
    # This also refuses a lazy view.
    return _core.from_exchange(tensor) or _core.from_capsule(tensor.__dlpack__(), 0)

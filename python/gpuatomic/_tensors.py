"""What the package must know of PyTorch's tensors. It never imports PyTorch itself."""

import functools
import sys
import warnings
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from ._types import Array, get_dtype

_P = ParamSpec("_P")
_T = TypeVar("_T")


def find_torch(*values: Any) -> Any:
    """Gives the module `torch` if a value is one of its tensors, or else None."""
    if torch := sys.modules.get("torch"):
        for value in values:
            if isinstance(value, torch.Tensor):
                return torch
    return None


def view_cpu_tensor(torch: Any, tensor: Any) -> Array:
    # `Tensor.numpy` would forbid the tensor to be resized from then on.
    if tensor.dtype == torch.bfloat16:
        return np.from_dlpack(tensor.detach().view(torch.int16)).view(get_dtype("bf16"))
    return np.from_dlpack(tensor.detach())


def get_torch_dtype(torch: Any, type: str) -> Any:
    return getattr(torch, "bfloat16" if type == "bf16" else get_dtype(type).name)


def note_change(value: Any) -> None:
    """Lets autograd notice that a tensor which it saved has been written."""
    if torch := find_torch(value):
        torch.autograd.graph.increment_version(value)


def needs_gradient(torch: Any, *values: Any) -> bool:
    for value in values:
        if getattr(value, "requires_grad", False):
            return bool(torch.is_grad_enabled())
    return False


def is_transformed(torch: Any) -> bool:
    """Whether `vmap` or another part of `torch.func` is at work, outside `torch.compile`."""
    return torch._C._are_functorch_transforms_active() and not torch.compiler.is_compiling()


def wants_exact_sums(torch: Any, reduce: str, dtype: Any) -> bool:
    """Follows `torch.use_deterministic_algorithms`, which also forbids what has no exact form."""
    if not torch.are_deterministic_algorithms_enabled():
        return False
    if reduce == "prod" and (dtype.is_floating_point or dtype.is_complex):
        message = (
            f"gpuatomic has no deterministic '{reduce}' of {dtype}, but "
            "torch.use_deterministic_algorithms is on"
        )
        if not torch.is_deterministic_algorithms_warn_only_enabled():
            raise RuntimeError(message)
        warnings.warn(message, stacklevel=3)
        return False
    return True


def untraced(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Makes `torch.compile` call the function between two graphs instead of tracing it."""

    @functools.wraps(function)
    def call(*arguments: _P.args, **options: _P.kwargs) -> _T:
        torch = sys.modules.get("torch")
        if torch and torch.compiler.is_dynamo_compiling():
            result: _T = torch.compiler.disable(function)(*arguments, **options)
            return result
        return function(*arguments, **options)

    return call

"""Queues the commonest scatters on CUDA tensors with the least work on the host.

Such a call does not wait for the GPU, so its time on the host is all that a small one costs.
"""

from typing import Any

from . import _core
from ._device import Device
from ._launches import MOST_PLANS, Launch, get_plan
from ._operations import are_whole_vectors
from ._places import get_cuda_device
from ._plans import plan_scatter
from ._tensors import find_torch

Options = tuple[str, int, bool, bool]
"""The reduction, `dim`, `include_self` and `reproducible`, as `_operations.scatter` takes them."""


def _find_launch(
    device: Device, options: Options, views: tuple[_core.Argument, ...], out: Any
) -> Launch | None:
    layouts = [*(view.layout() for view in views), None][:3]
    may_sort = find_torch(out) is not None and are_whole_vectors(views[0], views[-1])
    plan = get_plan(device, plan_scatter, (*options, *layouts, may_sort))
    is_simple = len(plan.launches) == 1 and not plan.temporaries and not plan.constants
    return plan.launches[0] if is_simple else None


def try_shortcut(options: Options, *tensors: Any) -> bool:
    """Takes the output, the index and any values. Does nothing unless one launch serves them."""
    found = _core.view_together(tensors)
    if not found:
        return False
    ordinal, stream, layouts, views = found
    cuda, key = get_cuda_device(ordinal), (options, layouts)
    try:
        launch = cuda.shortcuts[key]
    except KeyError:
        if len(cuda.shortcuts) >= MOST_PLANS:
            cuda.shortcuts.clear()
        launch = cuda.shortcuts[key] = _find_launch(cuda.device, options, views, tensors[0])
    if not launch:
        return False
    program, grid, block, select = launch
    slots = {"out": views[0], "index": views[1], "values": views[-1], "stray": cuda.stray}
    program.launch("", select(slots), grid, block, stream, False, 0)
    return True

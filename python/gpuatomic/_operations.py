"""The ready-made operations on arrays of any kind, under both the NumPy and the PyTorch names."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _plans
from ._device import DeviceArray
from ._dlpack import view_cuda_tensor
from ._layouts import Shape, find_axis, replace
from ._places import CUDAPlace, Place, read_host_array
from ._sorted_sum import VECTOR_BYTES
from ._staging import view_host_array
from ._types import Array, cast, get_element_type, get_signless, to_native
from ._values import NUMBERS, fit_number, fit_values

_REDUCTIONS = {name: name for name in ("sum", "prod", "mean", "min", "max")}
_REDUCTIONS |= {"amin": "min", "amax": "max"}


def get_reduction(reduce: str) -> str:
    """Gives the one name of a reduction that may have two."""
    if reduce not in _REDUCTIONS:
        raise ValueError(f"reduce must be one of {', '.join(_REDUCTIONS)}, not {reduce!r}")
    return _REDUCTIONS[reduce]


def _read_keys(keys: Array) -> Array:
    if keys.size and keys.dtype.kind not in "iu":
        raise TypeError(f"the index must hold integers, not {keys.dtype}")
    return keys


def view_index(place: Place, index: Any, limit: int) -> _core.Argument:
    """Checks a host's index here, where the message can name it and nothing is changed yet."""
    keys = place.get_host_array(index)
    if keys is None:
        return place.view("index", index)
    once = _read_keys(keys)[(*(slice(None if stride else 1) for stride in keys.strides), ...)]
    if once.size and not 0 <= int(once.min()) <= int(once.max()) < limit:
        at = np.flatnonzero((keys < 0) | (keys >= limit))[0]
        raise IndexError(f"index {keys.flat[at]} at position {at} is out of range for size {limit}")
    once = once.astype(np.int32 if limit <= 1 << 31 else np.int64, copy=False)
    return place.upload(np.broadcast_to(once, keys.shape))


def get_host_output(place: Place, out: Any) -> Array | None:
    if isinstance(place, CUDAPlace) or isinstance(out, DeviceArray):
        return None
    array = view_host_array(out)
    if not array.flags.writeable:
        raise ValueError("the output is read-only")
    return array


def _check_apart(out: _core.Argument, index: _core.Argument, values: _core.Argument | None) -> None:
    if index.overlaps(out):
        raise ValueError("the index and the output overlap")
    if values and values.overlaps(out):
        raise ValueError("the values and the output overlap")


def are_whole_vectors(out: _core.Argument, values: _core.Argument) -> bool:
    return out.is_aligned(VECTOR_BYTES) and values.is_aligned(VECTOR_BYTES)


def scatter(
    place: Place,
    reduce: str,
    out: Any,
    index: Any,
    values: Any,
    dim: int = 0,
    include_self: bool = True,
    reproducible: bool = False,
) -> None:
    """`reduce` is what `get_reduction` gives, or `count` to add 1 with no values."""
    copy: Any = None
    host = None
    if isinstance(place, CUDAPlace):
        cells, keys = place.view_output(out), place.view("index", index)
        type, shape, _ = layout = cells.layout()
    else:
        host = get_host_output(place, out)
        own = out if host is None else host
        type, shape = get_element_type(own.dtype), own.shape
        keys = view_index(place, index, shape[find_axis(dim, len(shape))])
        if reduce != "count" and not isinstance(values, (*NUMBERS, DeviceArray)):
            wider_on = None if host is None else place.device
            values = fit_values(read_host_array(values), type, reduce, reproducible, wider_on)
            own = own if host is None else cast(host, get_element_type(values.dtype))
        copy = own if host is None else place.device.upload(own)
        cells = place.view_output(copy)
        layout = cells.layout()

    views = {"out": cells, "index": keys}
    described: object = None
    if isinstance(values, NUMBERS):
        number = fit_number(values, type, reproducible)
        if number.itemsize <= 8:
            bits = int.from_bytes(number.tobytes(), "little")
            views["values"], described = _core.scalar(get_signless(type), bits), type
        else:
            views["values"] = place.upload(number)
            described = views["values"].layout()
    elif reduce != "count":
        views["values"] = place.view("values", values)
        described = views["values"].layout()
    _check_apart(cells, keys, views.get("values"))
    may_sort = place.allocates_freely and are_whole_vectors(cells, views.get("values", cells))
    request = reduce, dim, include_self, reproducible, layout, keys.layout(), described, may_sort
    place.run(views, _plans.plan_scatter, request)
    if copy is not None:
        place.report_strays()
        if host is not None:
            host[...] = cast(copy.numpy(), type)


def find_extremes(place: Place, value: Any) -> tuple[Any, Any] | None:
    """Gives the least and the greatest element of an array or a view, unless it is empty."""
    if not isinstance(value, _core.Argument):
        if (array := place.get_host_array(value)) is not None:
            return (to_native(array).min(), to_native(array).max()) if array.size else None
        value = place.view("array", value)
    type, shape, _ = layout = value.layout()
    if 0 in shape:
        return None
    cells, view = place.allocate(_plans.get_extreme_type(type), (2,))
    views = {"values": value, "low": view.as_strided(0, (), ()), "high": view.as_strided(1, (), ())}
    place.run(views, _plans.plan_extremes, (layout,))
    low, high = place.read(cells)
    return low, high


def find_size(place: Place, index: Any) -> int:
    """Gives the size that an index needs. That waits for a device."""
    if (keys := place.get_host_array(index)) is not None:
        _read_keys(keys)
    else:
        _plans.check_index_type(place.view("index", index).layout()[0])
    low, high = find_extremes(place, index) or (0, -1)
    if low < 0:
        raise ValueError(f"the index must not be negative, but holds {low}")
    return int(high) + 1


def get_size(name: str, size: int) -> int:
    if operator.index(size) < 0:
        raise ValueError(f"{name} must not be negative, but is {size}")
    return operator.index(size)


def search(
    place: Place, reduce: str, values: Any, index: Any, dim: int, out: Any, size: int | None
) -> tuple[Any, Any]:
    """Gives the extremes and their positions. `out` is None, or is updated and returned."""
    views = {"values": place.view("values", values)}
    type, shape, _ = views["values"].layout()
    dim = find_axis(dim, len(shape))
    host = None if out is None else get_host_output(place, out)
    if out is None:
        size = find_size(place, index) if size is None else get_size("dim_size", size)
        best, views["out"] = place.allocate(type, replace(shape, dim, size))
    else:
        best = out if host is None else place.device.upload(host)
        views["out"] = place.view_output(best)
    out_shape = views["out"].layout()[1]
    if len(out_shape) != len(shape) or size not in (None, out_shape[dim]):
        raise ValueError(f"an output of shape {out_shape} does not suit the values and dim_size")
    views["index"] = view_index(place, index, out_shape[dim])
    _check_apart(views["out"], views["index"], views["values"])
    positions, views["positions"] = place.allocate("i64", out_shape)

    layouts = (views[slot].layout() for slot in ("out", "index", "values"))
    place.run(views, _plans.plan_search, (reduce, dim, out is None, *layouts))
    place.report_strays()
    if host is not None:
        host[...] = best.numpy()
    return place.export(best) if out is None else out, place.export(positions)


def make_zeros(place: Place, type: str, shape: Shape) -> tuple[Any, _core.Argument]:
    array, view = place.allocate(type, shape)
    place.run({"out": view}, _plans.plan_zeros, (view.layout(),))
    return array, view


def export_as(place: Place, array: Any, type: str) -> Any:
    """Gives what `allocate` gave as a result of a wider type, which a host's device may lack."""
    if not place.is_on_device:
        return place.export(cast(place.read(array), type))
    view = place.view("counts", array)
    if view.layout()[0] == type:
        return array
    result, target = place.allocate(type, view.layout()[1])
    place.run({"out": target, "values": view}, _plans.plan_copy, (target.layout(), view.layout()))
    return result


def get_length(name: str, array: Any) -> int:
    view = view_cuda_tensor(array, None)
    shape = view.layout()[1] if view else np.shape(array)
    if len(shape) != 1:
        raise ValueError(f"the {name} must have one dimension, not {len(shape)}")
    return shape[0]


def count(place: Place, index: Any, size: int) -> Any:
    counts, _ = make_zeros(place, _plans.get_counter_type(get_length("index", index)), (size,))
    scatter(place, "count", counts, index, None)
    return export_as(place, counts, "i64")


def count_bins(
    place: Place, index: Any, weights: Any, minlength: int, type: str, reproducible: bool
) -> Any:
    """Gives int64 counts, or sums of `type`."""
    length = get_length("index", index)
    if weights is not None and get_length("weights", weights) != length:
        raise ValueError(f"the weights must be as many as the indices, {length}")
    size = max(find_size(place, index), get_size("minlength", minlength))
    if weights is None:
        return count(place, index, size)
    sums, _ = make_zeros(place, type, (size,))
    scatter(place, "sum", sums, index, weights, reproducible=reproducible)
    return place.export(sums)


def bin_points(
    place: Place,
    points: Sequence[_core.Argument],
    edges: Sequence[_core.Argument],
    weights: _core.Argument | None,
    type: str,
    reproducible: bool,
) -> Any:
    """Gives a histogram of `type`, from one array of coordinates and one of edges for each axis."""
    views = {} if weights is None else {"weights": weights}
    axes = []
    for axis, (coordinates, bounds) in enumerate(zip(points, edges, strict=True)):
        views[f"points{axis}"], views[f"edges{axis}"] = coordinates, bounds
        axes.append((coordinates.layout(), bounds.layout()[0]))
    shape = tuple(bounds.layout()[1][0] - 1 for bounds in edges)
    counter = _plans.get_counter_type(max(points[0].layout()[1], default=0))
    cells, views["out"] = make_zeros(place, type if weights else counter, shape)
    described = views["out"].layout(), weights and weights.layout()
    place.run(views, _plans.plan_binning, (reproducible, *described, *axes))
    return export_as(place, cells, type)


def split_columns(sample: _core.Argument) -> list[_core.Argument]:
    _, shape, strides = sample.layout()
    if len(shape) == 1:
        return [sample]
    if len(shape) != 2 or shape[1] == 0:
        raise ValueError(f"the sample must have the shape (points, dimensions), not {shape}")
    step = strides[1] if shape[0] else 0
    return [sample.as_strided(axis * step, shape[:1], strides[:1]) for axis in range(shape[1])]

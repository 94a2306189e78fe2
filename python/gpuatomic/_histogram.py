"""The public histograms."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _operations, _plans
from ._device import Device, DeviceArray
from ._dlpack import view_cuda_tensor
from ._places import Place, find_place
from ._scatter import refuse_gradient
from ._shortcut import try_shortcut
from ._staging import view_host_array
from ._tensors import find_torch, note_change, untraced
from ._types import Array, can_widen, get_dtype
from ._values import fit_values


def _is_exact(reproducible: bool, weights: Any) -> bool:
    torch = find_torch(weights)
    return reproducible or bool(torch and torch.are_deterministic_algorithms_enabled())


@untraced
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
    if bins is not None:
        type = _plans.get_counter_type(_operations.get_length("index", index))
        out = np.zeros(operator.index(bins), get_dtype(type))
    note_change(out)
    is_plain = device is None and stream is None
    if not (is_plain and try_shortcut(("count", 0, True, False), out, index)):
        _operations.scatter(find_place((out, index), device, stream), "count", out, index, None)
    return out if bins is None else out.astype(np.int64, copy=False)


@untraced
def bincount(
    index: Any,
    weights: Any = None,
    minlength: int = 0,
    *,
    reproducible: bool = False,
    device: Device | str | None = None,
) -> Any:
    """As `numpy.bincount`: int64 counts, or float64 sums of the weights."""
    refuse_gradient("bincount", weights)
    place = find_place((index, weights), device)
    is_exact = _is_exact(reproducible, weights)
    return _operations.count_bins(place, index, weights, minlength, "f64", is_exact)


def _is_on_device(value: Any) -> bool:
    return isinstance(value, DeviceArray) or view_cuda_tensor(value, None) is not None


def _split_sample(sample: Any) -> tuple[Any, ...]:
    """Gives one array of points, or one array of coordinates for each axis."""
    if not isinstance(sample, list | tuple):
        return (sample,)
    if sample and all(_is_on_device(part) or np.ndim(part) == 1 for part in sample):
        return tuple(sample)
    return (np.atleast_2d(sample).T,)


def _for_each_axis(name: str, value: Any, rank: int) -> Sequence[Any]:
    if not hasattr(value, "__len__"):
        return [value] * rank
    if len(value) != rank:
        raise ValueError(f"{name} must have one entry for each of the sample's {rank} dimensions")
    return list(value)


def _make_edges(place: Place, points: _core.Argument, bins: Any, bounds: Any) -> Array:
    """NumPy makes them, from a sample that has only the two extreme points."""
    if find_torch(bins):
        bins = view_host_array(bins.cpu())
    elif isinstance(bins, DeviceArray):
        bins = bins.numpy()
    type = points.layout()[0]
    if type.startswith("complex"):
        raise TypeError(f"the sample must hold real numbers, not {type}")
    needs_extremes = bounds is None and np.ndim(bins) == 0
    extremes = _operations.find_extremes(place, points) if needs_extremes else None
    sample = np.array(extremes or (), get_dtype("f32" if type == "bf16" else type))
    edges: Array = np.histogramdd(sample[:, None], [bins], [bounds])[1][0]
    if len(edges) < 2 or np.isnan(edges).any():
        raise ValueError(f"an axis needs two or more edges that are numbers, not {edges}")
    return edges


def _round_edges(edges: Array, type: str) -> Array:
    """Gives edges that part the points of `type` alike, so that f32 needs no f64 on the device."""
    with np.errstate(over="ignore"):
        rounded = edges.astype(np.float32 if can_widen(type, "f32") else np.float64)
    # A bin holds its first edge, and the last bin its second edge too.
    up, down = (np.nextafter(rounded, rounded.dtype.type(way)) for way in (np.inf, -np.inf))
    last = down[-1] if rounded[-1] > edges[-1] else rounded[-1]
    return np.append(np.where(rounded < edges, up, rounded)[:-1], last)


@untraced
def histogramdd(
    sample: Any,
    bins: Any = 10,
    range: Any = None,
    weights: Any = None,
    *,
    reproducible: bool = False,
    device: Device | str | None = None,
) -> tuple[Any, list[Array]]:
    """As `numpy.histogramdd`: a float64 histogram, and the edges of each axis on the host."""
    refuse_gradient("histogramdd", weights)
    parts = _split_sample(sample)
    place = find_place((*parts, weights), device)
    points = [place.view("sample", part) for part in parts]
    if len(points) == 1:
        points = _operations.split_columns(points[0])
    counts = _for_each_axis("bins", bins, len(points))
    bounds = _for_each_axis("range", range, len(points))
    edges = [_make_edges(place, *axis) for axis in zip(points, counts, bounds, strict=True)]
    on_device = [
        place.upload(_round_edges(own, coordinates.layout()[0]))
        for own, coordinates in zip(edges, points, strict=True)
    ]

    is_exact = _is_exact(reproducible, weights)
    if weights is not None:
        if (array := place.get_host_array(weights)) is not None:
            weights = fit_values(array, "f64", "sum", is_exact, None)
        weights = place.view("weights", weights)
    return _operations.bin_points(place, points, on_device, weights, "f64", is_exact), edges

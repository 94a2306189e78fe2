"""Gives the host's values the type of an output, without a silent loss."""

import math
import warnings
from typing import Any

import numpy as np

from ._device import Device
from ._types import Array, cast, get_dtype, is_integer, to_native

NUMBERS = (int, float, complex, np.number, np.bool_)


def _convert_exactly(values: Array, type: str) -> Array | None:
    with np.errstate(all="ignore"):
        converted = cast(values, type)
        result = to_native(converted)
        if values.dtype == result.dtype:
            return converted
        back = (result if values.dtype.kind == "c" else result.real).astype(values.dtype)
        # The first comparison may round both sides, and the second may wrap twice.
        is_same = (result == values) & (back == values) | (values != values)
    return converted if is_same.all() else None


def _check_kind(values: Array, type: str) -> None:
    kinds = "biu" if is_integer(type) else "biufc" if type.startswith("complex") else "biuf"
    if values.size and values.dtype.kind not in kinds:
        raise TypeError(f"the values are {values.dtype}, but the output is {type}")


def _refuse(values: Array, type: str) -> TypeError:
    return TypeError(
        f"the output is {type}, which cannot hold some of these {values.dtype} values; "
        "convert them first, or use a wider output"
    )


def _has_wide_floats(device: Device) -> bool:
    return bool(device.target["f64"]) and "int64.global" in device.target["atomics"]


def fit_values(
    values: Array, type: str, reduce: str, reproducible: bool, wider_on: Device | None
) -> Array:
    """Converts values for an output of `type`.

    Floats that this type would round come back in a wider one, if the output can be copied into
    that type on the device `wider_on`. Only the results are then rounded.
    """
    if values.dtype == get_dtype(type):
        return values
    values = to_native(values)
    _check_kind(values, type)
    if (converted := _convert_exactly(values, type)) is not None:
        return converted
    if is_integer(type):
        raise _refuse(values, type)
    if reduce in ("min", "max"):
        # Rounding keeps the order, so this gives the true result, rounded.
        return cast(values, type)
    if reproducible or wider_on is None:
        raise _refuse(values, type)
    for wider in ("complex<f64>",) if type.startswith("complex") else ("f32", "f64"):
        if type == "f64" or (converted := _convert_exactly(values, wider)) is None:
            continue
        if wider == "f32" or _has_wide_floats(wider_on):
            return converted
        warnings.warn(
            f"{wider_on.id} has no f64, so the values are rounded to {type}", stacklevel=5
        )
        return cast(values, type)
    raise _refuse(values, type)


def fit_number(value: Any, type: str, reproducible: bool) -> Array:
    """As in NumPy and PyTorch, a Python number stands for the nearest float of `type`."""
    given = np.asarray(value)
    _check_kind(given, type)
    if _convert_exactly(given, type) is None:
        with np.errstate(over="ignore"):
            overflows = not math.isfinite(abs(to_native(cast(given, type))))
        if is_integer(type) or reproducible or overflows or isinstance(value, np.generic):
            raise TypeError(f"the output is {type}, which cannot hold the value {value}")
    return cast(given, type)

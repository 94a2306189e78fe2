"""An accumulator of floats that is rounded only when it is read."""

import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _exact_exchange, _exact_plans, _operations, _plans
from ._device import Device, get_device
from ._limbs import DIGIT_BITS, Format
from ._places import CUDAPlace, Place, find_place, read_host_array, synchronize
from ._staging import get_bytes
from ._tensors import find_torch, needs_gradient, note_change
from ._types import Array, get_dtype, get_element_type
from ._values import NUMBERS, fit_number, fit_values

_MOST_ADDENDS = 1 << 62 - DIGIT_BITS
"""So many digits fill half of a limb, which leaves room for the carries."""


def _get_type(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.")
    if name == "bfloat16" or dtype == get_dtype("bf16"):
        return "bf16"
    native = np.dtype(name if name != str(dtype) else dtype)
    if native.kind not in "fc":
        raise TypeError(f"an exact sum holds floats or complex numbers, not {native}")
    return get_element_type(native)


class ExactSum:
    """An array of sums that start at zero and stay exact, whatever the order of the addends.

    `dtype` is a float or complex type of NumPy or PyTorch. One thread at a time may use the object.
    """

    def __init__(
        self, shape: int | Sequence[int], dtype: Any, *, device: Device | str | None = None
    ) -> None:
        extents = shape if isinstance(shape, Sequence) else [shape]
        self.shape = tuple(_operations.get_size("an extent", extent) for extent in extents)
        if not self.shape:
            raise ValueError("an exact sum needs a dimension to index; one sum has the shape 1")
        self._type = _get_type(dtype)
        self.dtype = get_dtype(self._type)
        self.device = get_device(device)
        parts = (2,) * self._type.startswith("complex")
        self._limb_shape = (Format(self._type).limbs + 1, *self.shape, *parts)
        self._cells = math.prod(self._limb_shape[1:])
        flat = self._limb_shape[0], self._cells
        self._planes, self._view = _operations.make_zeros(Place(self.device, ()), "i64", flat)
        # No limb holds more than so many digits. With one, the limbs are carried.
        self._addends = 1
        self._has_queued_work = False

    def __repr__(self) -> str:
        return f"<ExactSum {self._describe()} on {self.device.id}>"

    def _describe(self) -> str:
        return f"{self.shape} of {self._type}"

    def add(self, index: Any, values: Any) -> None:
        """Adds `values[i]` to the sums at `index[i]`, as `scatter_reduce` does along `dim` 0."""
        if (torch := find_torch(values)) and needs_gradient(torch, values):
            raise TypeError("an ExactSum has no gradient; detach() the values")
        place = find_place((index, values, self._planes), self.device)
        keys = _operations.view_index(place, index, self.shape[0])
        if isinstance(values, NUMBERS):
            addends = place.upload(fit_number(values, self._type, True))
        elif place.get_host_array(values) is None:
            addends = place.view("values", values)
        else:
            addends = place.upload(
                fit_values(read_host_array(values), self._type, "sum", True, None)
            )

        count = max(keys.layout()[1][:1], default=0)
        if count >= _MOST_ADDENDS:
            raise ValueError(f"one call takes fewer than 2^34 rows, not {count}")
        if self._addends + count > _MOST_ADDENDS:
            self._carry()
        self._addends += count
        self._has_queued_work |= isinstance(place, CUDAPlace)
        views = {"planes": place.view("sums", self._planes), "index": keys, "values": addends}
        request = self._type, self.shape, keys.layout(), addends.layout()
        place.run(views, _exact_plans.plan_addition, request)
        place.report_strays()

    def _carry(self, other: "ExactSum | None" = None) -> None:
        """Afterwards no work is queued, and the limbs are in their one form."""
        if self._has_queued_work:
            synchronize()
            self._has_queued_work = False
        if self._addends == 1 and other is None:
            return
        self._addends += 1
        overflow = self.device.upload(np.zeros(1, np.int32))
        views = {"planes": self._view, "overflow": overflow._view()}
        if other is not None:
            views["other"] = other._view
        request = self._type, self._cells, other is not None
        Place(self.device, ()).run(views, _exact_plans.plan_carrying, request)
        if overflow.numpy()[0]:
            raise OverflowError(f"a sum has outgrown the limbs of {self._type}")
        self._addends = 1

    def merge(self, other: "ExactSum") -> None:
        """Adds the sums of `other`, which may be on another device, and leaves it as it is."""
        if not isinstance(other, ExactSum):
            raise TypeError(f"expected an ExactSum, not {type(other).__name__}")
        if other._describe() != self._describe():
            raise ValueError(f"cannot merge {other._describe()} into {self._describe()}")
        if other.device is not self.device or other is self:
            other = ExactSum.from_limbs(other.limbs(), self.dtype, device=self.device)
        self._carry()
        other._carry()
        self._carry(other)

    def all_reduce(self, group: Any = None) -> int:
        """Gives each rank of a `torch.distributed` group the sums of all of them.

        Returns the bytes of limbs that this rank gave. After an error the sums are as they were.
        """
        limbs, sent = _exact_exchange.all_reduce(self.limbs, self._describe(), group)
        self._set_limbs(limbs)
        return sent

    def result(self, out: Any = None) -> Any:
        """Rounds each sum to nearest even, into a new NumPy array or into `out`."""
        self._carry()
        place = Place(self.device, ())
        rounded, view = place.allocate(self._type, self.shape)
        request = self._type, math.prod(self.shape)
        place.run({"planes": self._view, "out": view}, _exact_plans.plan_rounding, request)
        if out is None:
            return rounded.numpy()

        place = find_place((out, self._planes), self.device)
        host = _operations.get_host_output(place, out)
        target = view if host is not None else place.view_output(out)
        layout = target.layout() if host is None else (get_element_type(host.dtype), host.shape)
        if layout[:2] != (self._type, self.shape):
            raise ValueError(f"out must be {self._describe()}, not {layout[1]} of {layout[0]}")
        note_change(out)
        if host is not None:
            host[...] = rounded.numpy()
        else:
            views = {"out": target, "values": place.view("result", rounded)}
            place.run(views, _plans.plan_copy, (target.layout(), view.layout()))
        return out

    def limbs(self) -> Array:
        """Copies the sums to the host as int64. Such arrays add up to the array of the sum."""
        self._carry()
        limbs: Array = self._planes.numpy()
        return limbs.reshape(self._limb_shape)

    def _set_limbs(self, limbs: Array) -> None:
        self._planes._buffer.write(0, get_bytes(np.ascontiguousarray(limbs, np.int64)))
        self._addends = _MOST_ADDENDS

    @classmethod
    def from_limbs(
        cls, limbs: Any, dtype: Any, *, device: Device | str | None = None
    ) -> "ExactSum":
        """Takes what `limbs` gave, or the sum of fewer than 2^21 such arrays."""
        limbs, type = read_host_array(limbs), _get_type(dtype)
        if limbs.dtype.kind != "i":
            raise TypeError(f"the limbs must be signed integers, not {limbs.dtype}")
        shape = limbs.shape[1 : -1 if type.startswith("complex") else None]
        sums = cls(shape, dtype, device=device)
        if limbs.shape != sums._limb_shape:
            raise ValueError(f"the limbs must have the shape {sums._limb_shape}, not {limbs.shape}")
        bound = _MOST_ADDENDS << DIGIT_BITS
        least, most = int(limbs[1:].min(initial=0)), int(limbs[1:].max(initial=0))
        if max(-least, most) > bound or limbs[0].min(initial=0) < 0:
            raise OverflowError("the limbs are out of range; too many arrays were added")
        sums._set_limbs(limbs)
        return sums

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file whole or not at all."""
        _exact_exchange.save(path, self._type, self.limbs())

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, device: Device | str | None = None
    ) -> "ExactSum":
        type, limbs = _exact_exchange.load(path)
        return cls.from_limbs(limbs, get_dtype(type), device=device)

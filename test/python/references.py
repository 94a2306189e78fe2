"""Serial references for the scatters, and random calls to try them on."""

from dataclasses import dataclass

import numpy as np

UFUNCS = {"sum": np.add, "mean": np.add, "prod": np.multiply, "min": np.minimum, "max": np.maximum}


@dataclass
class Call:
    out: np.ndarray
    index: np.ndarray
    values: np.ndarray
    dim: int

    def get_updates(self):
        """Gives each cell's updates, as pairs of a position along `dim` and a value."""
        index, values = self.spread()
        cells = {}
        for at in np.ndindex(index.shape):
            cell = list(at)
            cell[self.dim] = index[at]
            cells.setdefault(tuple(cell), []).append((at[self.dim], values[at]))
        return cells

    def spread(self):
        """Gives an index and a value for each update."""
        index, shape = self.index, list(self.out.shape)
        if index.ndim == 1:
            index = np.moveaxis(index.reshape(len(index), *[1] * (len(shape) - 1)), 0, self.dim)
        shape[self.dim] = index.shape[self.dim]
        return np.broadcast_to(index, shape), np.broadcast_to(self.values, shape)

    def reduce(self, reduce, include_self):
        result = self.out.copy()
        for cell, updates in self.get_updates().items():
            items = [self.out[cell]] * include_self + [value for _, value in updates]
            total = UFUNCS[reduce].reduce(np.array(items), dtype=result.dtype)
            if reduce == "mean":
                total = (
                    float(total) / len(items) if result.dtype.kind == "f" else total // len(items)
                )
            result[cell] = total
        return result


def draw_values(rng, shape, dtype, reduce):
    """Values whose result is the same in any order."""
    if dtype == "bool":
        return rng.random(shape) < (0.8 if reduce in ("prod", "min") else 0.2)
    if reduce == "prod":
        return rng.choice([1, 1, 1, -1, -1, 2, 0], shape).astype(dtype)
    return rng.integers(0 if dtype.startswith("u") else -4, 5, shape).astype(dtype)


FORMS = ["slices", "elements", "some axes"]


def draw_call(rng, dtype, reduce, rank, dim, form, broadcast=(), empty=False):
    """The values have size 1 along the axes in `broadcast`."""
    shape = [int(size) for size in rng.integers(2, 6, rank)]
    updates = list(shape)
    updates[dim] = 0 if empty else int(rng.integers(2, 9))
    index_shape = {
        "slices": [updates[dim]],
        "elements": updates,
        "some axes": [*updates[:-1], updates[-1] if dim % rank == rank - 1 else 1],
    }[form]
    # The last cell along `dim` is never reached.
    index = rng.integers(0, shape[dim] - 1, index_shape)
    values_shape = [1 if axis in broadcast else size for axis, size in enumerate(updates)]
    out, values = (draw_values(rng, own, dtype, reduce) for own in (shape, values_shape))
    return Call(out, index, values, dim)

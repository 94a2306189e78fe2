"""Carried planes on their way to a file or to other processes. Only those in use travel."""

import io
import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from ._core import Error
from ._files import write_whole
from ._limbs import COUNT_BITS, HALF_BASE, Format
from ._types import Array

TYPES = ("f16", "bf16", "f32", "f64", "complex<f32>", "complex<f64>")

_FORMAT, _VERSION = "gpuatomic-exact-sum", 1


def _find_used(planes: Array) -> set[int]:
    return {number for number, plane in enumerate(planes) if plane.any()}


def save(path: str | os.PathLike[str], type: str, planes: Array) -> None:
    used, data = np.array(sorted(_find_used(planes)), np.int64), io.BytesIO()
    np.savez(data, format=_FORMAT, version=_VERSION, type=type, used=used, planes=planes[used])
    write_whole(path, data.getvalue())


def _read(file: Any) -> tuple[str, Array]:
    if file["format"] != _FORMAT:
        raise ValueError(f"its format is {file['format']}")
    if file["version"] != _VERSION:
        raise ValueError(f"it has version {file['version']}, and this release reads {_VERSION}")
    type, used, stored = str(file["type"]), file["used"], file["planes"]
    if type not in TYPES:
        raise ValueError(f"there is no exact sum of {type}")
    count = Format(type).limbs + 1
    if used.tolist() != [plane for plane in range(count) if plane in used]:
        raise ValueError(f"its planes are numbered {used}")
    if stored.dtype.kind != "i" or stored.shape[:1] != used.shape:
        raise ValueError(f"it does not hold {len(used)} planes of integers")
    planes = np.zeros((count, *stored.shape[1:]), np.int64)
    planes[used] = stored
    return type, planes


def load(path: str | os.PathLike[str]) -> tuple[str, Array]:
    data = io.BytesIO(Path(path).read_bytes())
    try:
        return _read(np.lib.npyio.NpzFile(data))
    except (zipfile.BadZipFile, LookupError, ValueError, EOFError, RuntimeError) as error:
        raise Error(f"{os.fspath(path)}: cannot be read as an exact sum: {error}") from None


def all_reduce(get_planes: Callable[[], Array], description: str, group: Any) -> tuple[Array, int]:
    """Gives the sum of every rank's planes, and the bytes that this rank gave to it."""
    import torch
    import torch.distributed as distributed

    ranks = distributed.get_world_size(group)
    if not 0 < ranks < 1 << COUNT_BITS:
        raise ValueError("this process is not in the group, or the group has 2^21 ranks or more")
    # A rank that has failed still answers, so that the others do not wait for it.
    reports: list[Any] = [None] * ranks
    try:
        planes = get_planes()
    except Exception as error:
        distributed.all_gather_object(reports, (description, set(), repr(error)), group)
        raise
    distributed.all_gather_object(reports, (description, _find_used(planes), None), group)
    for rank, (theirs, _, failure) in enumerate(reports):
        if failure:
            raise Error(f"all_reduce: rank {rank} failed with {failure}")
        if theirs != description:
            raise ValueError(f"all_reduce: rank {rank} has {theirs}, and this one {description}")

    used = set().union(*(report[1] for report in reports))
    device = "cuda" if distributed.get_backend(group) == "nccl" else "cpu"
    limb_type = np.int32 if ranks * HALF_BASE <= 1 << 31 else np.int64
    sent = 0
    for numbers, dtype in ((sorted(used & {0}), np.int64), (sorted(used - {0}), limb_type)):
        if numbers:
            tensor = torch.from_numpy(planes[numbers].astype(dtype)).to(device)
            distributed.all_reduce(tensor, group=group)
            planes[numbers] = tensor.cpu().numpy()
            sent += tensor.nbytes
    return planes, sent

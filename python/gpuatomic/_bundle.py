"""Compiled kernels, as data."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import _core
from ._files import write_whole


@dataclass(frozen=True)
class Parameter:
    """What a kernel takes at one position. A size or a stride of -1 is chosen at launch."""

    kind: Literal["scalar", "memref", "pointer", "local"]
    type: str
    """As in MLIR, such as `f32`. Unused for a pointer."""
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    """In elements. Empty if the memref is dense and row-major."""


@dataclass(frozen=True)
class Explanation:
    """What the compiler did with one atomic op of the source, and why."""

    function: str
    file: str
    line: int
    column: int
    operation: str
    strategy: str
    message: str


class Bundle:
    """Compiled kernels with their launch plans: the contents of a `.gab` file."""

    def __init__(self, data: bytes) -> None:
        """Reads what `bytes(bundle)` gave. Refuses bytes that are cut, altered or too new."""
        self._handle = _core.parse_bundle(data)
        self.kernels: dict[str, tuple[Parameter, ...]] = {
            name: tuple(Parameter(*fields) for fields in parameters)
            for name, parameters in self._handle.kernels()
        }
        self.explanations = tuple(Explanation(*fields) for fields in self._handle.explanations())

    def __bytes__(self) -> bytes:
        return self._handle.data()

    def __reduce__(self) -> tuple[type["Bundle"], tuple[bytes]]:
        return Bundle, (bytes(self),)

    def __repr__(self) -> str:
        return f"<Bundle of {', '.join(self.kernels)}>"

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Bundle":
        try:
            return cls(Path(path).read_bytes())
        except _core.Error as error:
            raise _core.Error(f"{path}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file whole or not at all, even while another process reads it."""
        write_whole(path, bytes(self))

"""Bundles on disk, shared between processes.

An entry is the file REQUEST/COMPILER.gab. It appears by a rename and holds a checksum, so no lock
is needed: two processes at worst both compile.
"""

import contextlib
import hashlib
import os
from pathlib import Path

from . import _core
from ._bundle import Bundle


def _get_folder() -> Path | None:
    if folder := os.environ.get("GPUATOMIC_CACHE_DIR"):
        return Path(folder)
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gpuatomic")
    except RuntimeError:  # This user has no home.
        return None


def _identify_compiler() -> str | None:
    try:
        status = Path(_core.compiler_path()).stat()
    except OSError:
        return None
    return f"{status.st_mtime_ns:016x}-{status.st_size:x}"


class Entry:
    """The place of one request to the compiler. A cache that is broken acts as an empty one."""

    def __init__(self, *request: object) -> None:
        digest = hashlib.sha256(repr((_core.version, *request)).encode()).hexdigest()
        root = _get_folder()
        self._folder = root and root / digest
        self._compiler = _identify_compiler()

    def read(self) -> Bundle | None:
        """Without a compiler, takes the work of the newest one that filled the cache."""
        if self._folder:
            with contextlib.suppress(OSError, _core.Error):
                if path := max(self._folder.glob(f"{self._compiler or '*'}.gab"), default=None):
                    return Bundle.load(path)
        return None

    def write(self, bundle: Bundle) -> None:
        if self._folder:
            with contextlib.suppress(OSError):
                self._folder.mkdir(parents=True, exist_ok=True)
                bundle.save(self._folder / f"{self._compiler}.gab")

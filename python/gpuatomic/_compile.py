"""From source to a bundle, through the cache."""

import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _cache, _core
from ._bundle import Bundle
from ._device import Device, get_device

_Target = str | os.PathLike[str] | Mapping[str, Any]


def _describe_target(target: _Target | None, device: Device | str | None) -> str:
    """Gives canonical JSON, so that a preset and a device of its kind share cache entries."""
    if target is None:
        target = get_device(device).target
    elif device is not None:
        raise TypeError("give a target or a device, not both")
    text = json.dumps(dict(target)) if isinstance(target, Mapping) else os.fspath(target)
    return _core.describe_target(text)


def _read_source(source: str | bytes | os.PathLike[str]) -> tuple[bytes | None, bytes]:
    """Gives the path, if there is one, and the contents."""
    if isinstance(source, bytes):
        return None, source
    if isinstance(source, str) and ("\n" in source or "{" in source):
        return None, source.encode()
    return os.fsencode(source), Path(source).read_bytes()


def compile(
    source: str | bytes | os.PathLike[str],
    target: _Target | Device | None = None,
    *,
    device: Device | str | None = None,
    kernel: str | None = None,
    atomics: str | None = None,
    optimize: bool = True,
    reassociate: bool = False,
    assume_relaxed: bool = False,
    assume_disjoint: bool = False,
    cuda_atomics: bool = False,
    reproducible: bool = False,
    require_native: bool = False,
    cache: bool = True,
) -> Bundle:
    """Compiles MLIR or LLVM IR for a target or a device, by default for the default device.

    `source` is a path, text or bytecode; a string with no line break and no brace is a path.
    `target` is a preset's name, a JSON file or its contents. The options are the flags of
    `atomic-compile`. Raises `CompileError` with the located message.
    """
    if isinstance(target, Device):
        target = target.target
    description = _describe_target(target, device)
    path, contents = _read_source(source)
    options = {
        f"--kernel={kernel}": kernel is not None,
        f"--atomics={atomics}": atomics is not None,
        "-O0": not optimize,
        "--reassociate": reassociate,
        "--assume-relaxed": assume_relaxed,
        "--assume-disjoint": assume_disjoint,
        "--cuda-atomics": cuda_atomics,
        "--reproducible": reproducible,
        "--require-native": require_native,
    }
    flags = [flag for flag, is_set in options.items() if is_set]

    entry = _cache.Entry(path, contents, description, flags) if cache else None
    if entry and (bundle := entry.read()):
        return bundle
    if path is None:
        compiled = _core.compile(contents, description, flags)
    else:
        compiled = _core.compile_file(path, description, flags)
    bundle = Bundle(compiled.data())
    if log := compiled.log():
        # It stays out of the cache, or the next run would lose the warning.
        warnings.warn(log, stacklevel=2)
    elif entry and _read_source(source)[1] == contents:
        entry.write(bundle)
    return bundle

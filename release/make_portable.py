"""Turns a wheel that was linked with GPUATOMIC_SYSROOT into a manylinux wheel and an archive.

It runs under a Python that has auditwheel, as `./dev package` does it.
"""

import argparse
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from elftools.elf.elffile import ELFFile

ROOT = Path(__file__).resolve().parent.parent
PLATFORM = "manylinux_2_28_x86_64"

# conda-forge builds these with a new GCC, but they take only three functions from its runtime.
# One comes from atomic-compile, and the others have older counterparts.
PREBUILT = ["lib/gpuatomic/libSPIRV-Tools-shared.so", "lib/libze_loader.so.1"]
NEW_VERSIONS = {"GLIBCXX_3.4.26", "GLIBCXX_3.4.29", "CXXABI_1.3.15"}
OLDER_NAMES = {
    "_ZNSt7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEEC1Ev": None,
    "_ZSt28__throw_bad_array_new_lengthv": "_ZSt17__throw_bad_allocv",
    "__cxa_call_terminate": "_ZSt9terminatev",
}


def use_older_runtime(path: Path) -> None:
    """Makes the library's imports of the new versions ask for the oldest one."""
    data = bytearray(path.read_bytes())
    elf = ELFFile(io.BytesIO(data))
    needs, strings, symbols, versions = map(
        elf.get_section_by_name, (".gnu.version_r", ".dynstr", ".dynsym", ".gnu.version")
    )

    offsets, numbers, file_offset = {}, set(), needs["sh_offset"]
    for file, entries in needs.iter_versions():
        offset = file_offset + file["vn_aux"]
        for entry in entries:
            offsets[entry.name] = offset
            if entry.name in NEW_VERSIONS:
                numbers.add(entry["vna_other"])
            offset += entry["vna_next"]
        file_offset += file["vn_next"]
    oldest = offsets["GLIBCXX_3.4"]
    for offset in (offsets[name] for name in NEW_VERSIONS & offsets.keys()):
        # An entry has the hash of its name at byte 0, and the name at byte 8.
        for field in (0, 8):
            data[offset + field : offset + field + 4] = data[oldest + field : oldest + field + 4]

    for symbol, version in zip(symbols.iter_symbols(), versions.iter_symbols(), strict=True):
        if version["ndx"] not in numbers:
            continue
        if symbol.name not in OLDER_NAMES:
            sys.exit(f"{path.name} needs {symbol.name}, which older systems lack")
        if older := OLDER_NAMES[symbol.name]:
            start = strings["sh_offset"] + symbol["st_name"]
            data[start : start + len(older) + 1] = older.encode() + b"\0"
    path.write_bytes(data)


def run_module(*arguments: str | Path) -> None:
    # auditwheel looks for patchelf on the path.
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run([sys.executable, "-m", *arguments], env={**os.environ, "PATH": path}, check=True)


def write_archive(package: Path, name: str, folder: Path) -> None:
    with tarfile.open(folder / f"{name}.tar.gz", "w:gz") as archive:
        for part in ("bin", "lib"):
            archive.add(package / part, f"{name}/{part}")
        for header in ("Bundle.h", "Runtime.h", "Support.h"):
            place = f"include/gpuatomic-c/{header}"
            archive.add(ROOT / place, f"{name}/{place}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("folder", type=Path, help="where the results go")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        run_module("wheel", "unpack", "-d", work, options.wheel)
        (tree,) = Path(work).iterdir()
        for library in PREBUILT:
            use_older_runtime(tree / "gpuatomic" / library)
        run_module("wheel", "pack", "-d", work, tree)
        (wheel,) = Path(work).glob("*.whl")
        policy = ["--plat", PLATFORM, "--only-plat"]
        run_module("auditwheel", "repair", *policy, "-w", options.folder, wheel)
        write_archive(tree / "gpuatomic", f"{tree.name}-{PLATFORM}", options.folder)


if __name__ == "__main__":
    main()

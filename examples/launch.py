"""Runs a kernel on NumPy arrays through atomic-run, for the demo, the tests and the benchmarks."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent

Array = NDArray[Any]
Argument = Array | str
"""An array, or text as `--arg` takes it. bf16 arrays are raw `uint16` words."""


class ToolError(Exception):
    """A tool ended with a status other than 0."""

    def __init__(self, tool: str, status: int, stderr: str) -> None:
        super().__init__(f"{tool} ended with status {status}: {stderr.strip()}")
        self.status = status
        self.stderr = stderr


def find_tool(name: str) -> Path:
    """Gives a tool's path: in GPUATOMIC_BIN if that is set, else in build/bin."""
    return Path(os.environ.get("GPUATOMIC_BIN", ROOT / "build" / "bin")).resolve() / name


def call(
    tool: str | Path,
    *arguments: object,
    environment: Mapping[str, str] | None = None,
    timeout: float = 300,
) -> subprocess.CompletedProcess[str]:
    """Runs one of the project's tools by name, or any program by path."""
    program = find_tool(tool) if isinstance(tool, str) else tool
    done = subprocess.run(
        [program, *map(str, arguments)],
        capture_output=True,
        text=True,
        env={**os.environ, **(environment or {})},
        timeout=timeout,
    )
    if done.returncode != 0:
        raise ToolError(program.name, done.returncode, done.stderr or done.stdout)
    return done


@dataclass
class Problem:
    """One launch, and what it must leave in the arguments at the positions in `expected`."""

    arguments: Sequence[Argument]
    grid: Sequence[int]
    block: Sequence[int]
    expected: dict[int, Array] = field(default_factory=dict)
    unordered: frozenset[int] = frozenset()
    """The outputs whose elements may come in any order."""

    def find_mismatch(self, outputs: Mapping[int, Array]) -> str | None:
        """Describes the first output whose bits are not the expected ones."""
        for position, expected in self.expected.items():
            wanted, got = expected.ravel(), outputs[position].ravel()
            if position in self.unordered:
                wanted, got = np.sort(wanted), np.sort(got)
            if got.dtype != wanted.dtype or got.size != wanted.size:
                return f"argument {position} is {got.size} x {got.dtype}"
            bits = f"u{min(wanted.itemsize, 8)}"
            wrong = np.flatnonzero(got.view(bits) != wanted.view(bits))
            if wrong.size:
                first = wrong[0] // max(wanted.itemsize // 8, 1)
                return (
                    f"argument {position} differs in {wrong.size} of {wanted.size} elements; "
                    f"element {first} is {got[first]}, not {wanted[first]}"
                )
        return None


@dataclass
class Outcome:
    """What one call of atomic-run gave."""

    outputs: dict[int, Array]
    log: str

    @property
    def milliseconds(self) -> float:
        """The median device time, after `--repeat`."""
        return float(self._find(r"^time: (\S+) ms"))

    @property
    def variant(self) -> str:
        """The entry point that the launch plan chose."""
        return self._find(r"\bvariant: (\S+)")

    @property
    def device(self) -> str:
        return self._find(r"\bdevice: (.+)")

    @property
    def strategies(self) -> list[str]:
        """The first sentence of each remark, after `--explain`."""
        return re.findall(r": remark: (.+?)(?:\. |\.?$)", self.log, re.MULTILINE)

    def _find(self, pattern: str) -> str:
        match = re.search(pattern, self.log, re.MULTILINE)
        if not match:
            raise LookupError(f"atomic-run printed nothing like '{pattern}':\n{self.log}")
        return match[1]


def write_arguments(arguments: Iterable[Argument], folder: Path) -> list[str]:
    """Saves the arrays in a folder, and spells each argument as `--arg` takes it."""
    spelt = []
    for position, argument in enumerate(arguments):
        if not isinstance(argument, str):
            path = folder / f"in{position}.npy"
            np.save(path, argument)
            argument = f"@{path}"
        spelt.append(argument)
    return spelt


def launch(
    file: Path,
    problem: Problem,
    flags: Iterable[str] = (),
    read: Iterable[int] = (),
    environment: Mapping[str, str] | None = None,
) -> Outcome:
    """Runs a source file or a bundle, and reads back the expected outputs and those in `read`."""
    with tempfile.TemporaryDirectory(prefix="gpuatomic-") as name:
        folder = Path(name)
        saved = {k: folder / f"out{k}.npy" for k in {*problem.expected, *read}}
        command = [str(file), "--verbose", *flags]
        command += ["--grid", ",".join(map(str, problem.grid))]
        command += ["--block", ",".join(map(str, problem.block))]
        for argument in write_arguments(problem.arguments, folder):
            command += ["--arg", argument]
        for position, path in saved.items():
            command += ["--save", f"{position}={path}"]
        done = call("atomic-run", *command, environment=environment)
        return Outcome({k: np.load(path) for k, path in saved.items()}, done.stdout + done.stderr)

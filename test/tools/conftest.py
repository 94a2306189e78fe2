"""Fixtures that call the tools as a user does, from a folder of their own."""

import os
import resource
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GPUATOMIC_BIN", ROOT / "build" / "bin")).resolve()


class Tool:
    def __init__(self, name, folder):
        self.path = BIN / name
        self.folder = folder

    def call(self, arguments, stdin=b"", env=None, limits=None, stdout=subprocess.PIPE):
        """A string is split into words, and a path is one word."""
        words = [w for a in arguments for w in (a.split() if isinstance(a, str) else [a])]

        def set_limits():
            for kind, limit in (limits or {}).items():
                resource.setrlimit(kind, (limit, limit))

        done = subprocess.run(
            [self.path, *words],
            input=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            preexec_fn=set_limits,
            timeout=120,
        )
        done.stdout = (done.stdout or b"").decode()
        done.stderr = done.stderr.decode()
        return done

    def succeeds(self, *arguments, **settings):
        done = self.call(arguments, **settings)
        assert done.returncode == 0, done.stderr
        return done

    def fails(self, *arguments, **settings):
        """Gives standard error, after checking that the status is 1."""
        done = self.call(arguments, **settings)
        assert done.returncode == 1, done.stderr
        return done.stderr


@pytest.fixture
def run(tmp_path):
    return Tool("atomic-run", tmp_path)


@pytest.fixture
def compiler(tmp_path):
    return Tool("atomic-compile", tmp_path)


@pytest.fixture(scope="session")
def source():
    return ROOT / "test" / "tools" / "Inputs" / "kernels.mlir"


@pytest.fixture(scope="session")
def bundle(source, tmp_path_factory):
    """The kernels for the least Level Zero device, so that any can run them."""
    folder = tmp_path_factory.mktemp("bundle")
    Tool("atomic-compile", folder).succeeds(source, "--target level-zero -O0 -o kernels.gab")
    return folder / "kernels.gab"


@pytest.fixture(scope="session")
def cpu(tmp_path_factory):
    """The flag that chooses the Level Zero CPU device, even beside a GPU."""
    listed = Tool("atomic-run", tmp_path_factory.mktemp("list")).succeeds("--list-devices")
    rows = [line.split() for line in listed.stdout.splitlines()]
    ids = [row[0] for row in rows if row[0].startswith("level-zero") and row[1] == "CPU"]
    assert ids, listed.stderr
    return f"--device {ids[0]}"


@pytest.fixture
def kernel(bundle, cpu):
    """Gives the words that launch a kernel of the bundle."""
    return lambda name, block="1": [bundle, f"{cpu} --kernel {name} --grid 1 --block {block}"]

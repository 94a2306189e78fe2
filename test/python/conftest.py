"""Imports the package from the build folder, and gives it a cache of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = Path(os.environ.get("GPUATOMIC_BIN", ROOT / "build" / "bin")).resolve().parent / "python"
sys.path.insert(0, str(PACKAGE))
# For the reference of exact sums.
sys.path.append(str(ROOT / "test" / "execution"))


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("GPUATOMIC_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def level_zero():
    import gpuatomic

    return gpuatomic.Device("level-zero")


@pytest.fixture
def start_python():
    def start(code, cwd=None):
        environment = {**os.environ, "PYTHONPATH": str(PACKAGE)}
        return subprocess.Popen([sys.executable, "-c", code], cwd=cwd, env=environment)

    return start

"""Fixtures and options of the execution tests. devices.py explains recording."""

import sys
from functools import cache
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "examples"))
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))

from devices import GPUS, Device, Store


def pytest_addoption(parser):
    parser.addoption("--record", type=Path, help="compile the GPU tests into this folder")
    parser.addoption("--replay", type=Path, help="run the GPU tests from this folder")
    parser.addoption(
        "--target",
        action="append",
        default=[],
        metavar="DEVICE=T",
        help=f"with --record: the target of one of {', '.join(GPUS)}, as a preset or a JSON file",
    )


def get_option(config, name):
    """The options exist only when this folder is named on the command line."""
    return config.getoption(name, None)


def pytest_configure(config):
    if folder := get_option(config, "record"):
        folder.mkdir(parents=True, exist_ok=True)
        for pair in config.getoption("target"):
            name, _, target = pair.partition("=")
            if name not in GPUS:
                raise pytest.UsageError(f"--target {pair}: the devices are {', '.join(GPUS)}")
            text = Path(target).read_text() if Path(target).is_file() else target
            if not hasattr(config, "workerinput"):
                (folder / f"{name}.target").write_text(text)


def pytest_collection_modifyitems(config, items):
    if folder := get_option(config, "record") or get_option(config, "replay"):
        recorded = {path.stem for path in folder.glob("*.target")}
        items[:] = [
            item
            for item in items
            if hasattr(item, "callspec") and item.callspec.params.get("device") in recorded
        ]


@pytest.fixture(scope="session")
def store(pytestconfig, tmp_path_factory):
    if folder := get_option(pytestconfig, "replay"):
        return Store(folder, can_compile=False)
    return Store(get_option(pytestconfig, "record") or tmp_path_factory.mktemp("bundles"))


@pytest.fixture(scope="session")
def open_device(pytestconfig, store):
    is_recording = bool(get_option(pytestconfig, "record"))

    @cache
    def open_once(name):
        recorded = store.folder / f"{name}.target"
        return Device(
            name, store, recorded.read_text() if recorded.exists() else None, is_recording
        )

    return open_once


@pytest.fixture
def device(request, open_device):
    return open_device(request.param)

"""The folders of lib/ depend on each other only as docs/contributing.md says."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ROWS = re.findall(
    r"^\| `([A-Z]\w+)` \|.*\| (.*) \|$", (ROOT / "docs/contributing.md").read_text(), re.M
)
USES = {folder: set(re.findall(r"`(\w+)`", uses)) for folder, uses in ROWS}


def get_allowed(folder):
    return {folder, "Support"}.union(*map(get_allowed, USES[folder]))


def test_the_table_has_every_folder():
    assert set(USES) == {path.name for path in (ROOT / "lib").glob("*/")}


@pytest.mark.parametrize("folder", USES)
def test_a_folder_includes_only_what_it_may_use(folder):
    allowed = get_allowed(folder)
    if "IR" in allowed:
        allowed.add("mlir")
    for top in ("lib", "include/gpuatomic"):
        for path in (ROOT / top / folder).rglob("*.[ch]*"):
            used = set(re.findall(r'#include "(?:gpuatomic/)?(\w+)/', path.read_text()))
            assert used & {*USES, "mlir"} <= allowed, path

"""Writes the pages that are made from the code. Run it after a build.

With no arguments it writes every page, and otherwise those named, such as rewrites.md.
"""

import sys
from collections.abc import Callable
from pathlib import Path

# The tests load this file with runpy, which leaves its folder off the path.
sys.path.insert(0, str(Path(__file__).resolve().parent))

from generators.allow_list import read_allow_list, write_ordinary_ops
from generators.common import BIN, ROOT
from generators.rewrites import write_rewrites
from generators.support import write_support
from generators.tablegen import write_ops, write_passes

__all__ = ["BIN", "PAGES", "read_allow_list"]

PAGES: dict[str, Callable[[], str]] = {
    "reference/ops.md": write_ops,
    "reference/ordinary-ops.md": write_ordinary_ops,
    "reference/passes.md": write_passes,
    "rewrites.md": write_rewrites,
    "support.md": write_support,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PAGES:
        if name not in PAGES:
            sys.exit(f"error: no page '{name}' is generated; there are: {', '.join(PAGES)}")
        (ROOT / "docs" / name).write_text(PAGES[name]())

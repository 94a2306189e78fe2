"""What every generator needs: the project's folders, and Markdown."""

import os
from collections.abc import Iterable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("GPUATOMIC_BIN", ROOT / "build" / "bin")).resolve()
NOTICE = "<!-- Written by docs/generate.py. Edit {} instead. -->"


def join(parts: Iterable[str]) -> str:
    return "\n\n".join(part.strip() for part in parts) + "\n"


def write_table(rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])

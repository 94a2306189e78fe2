"""The commands that pip installs. Each becomes the program of its name in the package."""

import os
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "bin" / Path(sys.argv[0]).name
    try:
        os.execv(program, [str(program), *sys.argv[1:]])
    except OSError as error:
        sys.exit(f"{program.name}: error: cannot run {program}: {error.strerror}")

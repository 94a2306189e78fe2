"""Runs the conformance sweep and the benchmarks on one device, and writes all of it to one file.

The file names the device, the kernel and the commit. It holds nothing else of the machine.
"""

import argparse
import json
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "examples"))

from launch import ROOT, ToolError, call, find_tool

# A driver that hangs must not cost the parts that have finished.
MAX_SECONDS = 3600


def run_part(command: list[object], folder: str) -> dict[str, Any]:
    """Gives the exit status and the output. A failure is a result like any other."""
    words = ["timeout", "--kill-after=10", str(MAX_SECONDS), *map(str, command)]
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace"
    )
    output = done.stdout.replace(folder, ".").replace(str(ROOT), ".")
    return {"status": done.returncode, "output": output.splitlines()}


def write_report(device: str, path: Path, is_quick: bool) -> bool:
    """Writes the file again after each part. Tells whether all of them passed."""
    target = json.loads(call("atomic-run", "--device", device, "--print-target").stdout)
    commit = subprocess.run(
        ["git", "-C", ROOT, "describe", "--always", "--dirty"], capture_output=True, text=True
    )
    parts: dict[str, dict[str, Any]] = {}
    report = {
        "commit": commit.stdout.strip(),
        "system": f"{platform.system()} {platform.release()}",
        "target": target,
        "parts": parts,
    }
    print(f"Reporting on {target['name']}")

    with tempfile.TemporaryDirectory(prefix="gpuatomic-") as folder:
        check: list[object] = [
            find_tool("atomic-check"),
            "--device",
            device,
            *["--quick"] * is_quick,
        ]
        bench: list[object] = [
            sys.executable,
            ROOT / "bench" / "run.py",
            "prepare",
            "measure",
            "--device",
            device,
        ]
        bench += [
            "--folder",
            folder,
            "--results",
            folder,
            *["--filter", "sum of 1,000$"] * is_quick,
        ]
        commands = {
            "conformance": check,
            "conformance from LLVM IR": [*check, "--source", "llvm"],
            "benchmarks": bench,
        }
        if target["api"] == "vulkan":
            del commands["conformance from LLVM IR"]
        for name, command in commands.items():
            path.write_text(json.dumps(report, indent=1) + "\n")
            print(f"{name}: ", end="", flush=True)
            parts[name] = run_part(command, folder)
            print("passed" if parts[name]["status"] == 0 else "FAILED")
        for results in Path(folder).glob("?pu.json"):
            parts["benchmarks"]["rows"] = json.loads(results.read_text())["rows"]

    path.write_text(json.dumps(report, indent=1) + "\n")
    print(f"Wrote {path}")
    return all(part["status"] == 0 for part in parts.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="level-zero", help="as atomic-run takes it")
    parser.add_argument("-o", "--output", type=Path, default=Path("gpuatomic-report.json"))
    parser.add_argument("--quick", action="store_true", help="the quick sweep and one benchmark")
    options = parser.parse_args()
    try:
        return 0 if write_report(options.device, options.output, options.quick) else 1
    except (ToolError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    sys.exit(main())

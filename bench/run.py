"""Benchmarks our kernels beside their peers. With no stage named, it runs them all.

`prepare` needs the compiler and no device. `measure` needs a device, atomic-run and the prepared
folder, so the two can run on different machines.
"""

import argparse
import json
import os
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "examples"))

import workloads
from compile_time import measure_compiler
from contestants import build_cuda_peers, bundle_path, get_compiler_input, is_cuda
from launch import ROOT, ToolError, call
from measure import Row, measure
from report import write_report
from verdicts import describe, describe_figure, errors_of

RESULTS = ROOT / "bench" / "results"


def list_devices() -> dict[str, tuple[str, bool]]:
    """Maps each device's id to its name and to whether it is a GPU."""
    listing = call("atomic-run", "--list-devices").stdout
    found = re.findall(r"^(\S+:\d+)\s+(GPU|CPU)\s+(.+)$", listing, re.MULTILINE)
    return {device: (name, kind == "GPU") for device, kind, name in found}


def choose_device(wanted: str | None) -> tuple[str, str, bool]:
    """Gives the id, name and kind of the wanted device, else of CUDA's, else of Level Zero's."""
    devices = list_devices()
    for name in [wanted] if wanted else ["cuda", "level-zero"]:
        device = name if ":" in name else f"{name}:0"
        if device in devices:
            return device, *devices[device]
    sys.exit(
        f"error: no device {wanted or 'to measure'}; there are: {', '.join(devices) or 'none'}"
    )


def has_vulkan_twin(device: str, name: str) -> bool:
    """Tells whether Vulkan's first device is the same GPU as a CUDA device."""
    return device.startswith("cuda") and list_devices().get("vulkan:0") == (name, True)


def select(options: argparse.Namespace, is_gpu: bool) -> list[workloads.Workload]:
    every = workloads.for_gpu() if is_gpu else workloads.for_cpu()
    chosen = [workload for workload in every if re.search(options.filter, workload.id)]
    return chosen or sys.exit(f"error: no workload matches '{options.filter}'")


def select_for_target(options: argparse.Namespace, device: str) -> list[workloads.Workload]:
    """The workloads whose source the device's API takes, on a GPU or on a CPU."""
    every = workloads.for_gpu()
    if device.startswith("level-zero"):
        opencl = list(workloads.opencl(0))
        every += [*opencl, *map(workloads.get_mlir_twin, opencl)]
    chosen = [workload for workload in every if re.search(options.filter, workload.id)]
    return [workload for workload in chosen if device.startswith("cuda") or not is_cuda(workload)]


def targets_of_this_machine(options: argparse.Namespace) -> dict[str, str]:
    device, name, _ = choose_device(options.device)
    devices = [device, "vulkan"] if has_vulkan_twin(device, name) else [device]
    return {d: call("atomic-run", "--device", d, "--print-target").stdout for d in devices}


def prepare(options: argparse.Namespace) -> bool:
    """Compiles the bundles and the CUDA peers into the folder."""
    targets = dict(pair.split("=", 1) for pair in options.target)
    targets = targets or targets_of_this_machine(options)
    options.folder.mkdir(parents=True, exist_ok=True)
    bundles = {}
    for device, target in targets.items():
        for workload in select_for_target(options, device):
            for level in ("-O2", "-O0"):
                path = bundle_path(options.folder, device, workload, level)
                source = get_compiler_input(workload.source, options.folder)
                part = ["--emit", "ptx"] if is_cuda(workload) else ["--kernel", workload.kernel]
                bundles[path] = [str(source), "--target", target, *part, level, *workload.flags]
    failures = 0
    for path, arguments in bundles.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        try:
            call("atomic-compile", *arguments, "-o", path)
        except ToolError as error:
            print(f"{path} FAILED: {error}", file=sys.stderr)
            failures += 1
    print(f"Compiled {len(bundles) - failures} of {len(bundles)} bundles into {options.folder}")

    if cuda := next((target for d, target in targets.items() if d.startswith("cuda")), None):
        build_cuda_peers(options.folder, cuda if cuda.startswith("sm_") else "native")
    return failures == 0


def save(options: argparse.Namespace, kind: str, device: str, rows: list[Row]) -> None:
    """Only a whole run replaces the results that the manual shows."""
    folder = options.results or (options.folder if options.filter else RESULTS)
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"device": device, "rows": rows}, indent=1)
    (folder / f"{kind}.json").write_text(text + "\n")


def run_measure(options: argparse.Namespace) -> bool:
    """Times and checks the prepared bundles and their peers."""
    device, name, is_gpu = choose_device(options.device)
    chosen = select(options, is_gpu)
    if is_gpu and not device.startswith("cuda"):
        chosen = [workloads.without_cuda_peers(w) for w in chosen if not is_cuda(w)]
    if not device.startswith("level-zero"):
        chosen = [workload for workload in chosen if workload.source.suffix != ".cl"]
    with_vulkan = (options.folder / "vulkan").is_dir() and has_vulkan_twin(device, name)
    title = f"{name}, through {device.partition(':')[0]}"
    print(f"{title}{' and vulkan' * with_vulkan}. Times in ms; Nx is the peer's over ours.")
    rows = []
    for row in measure(chosen, options.folder, device, with_vulkan):
        print(describe(row), flush=True)
        rows.append(row)
        save(options, "gpu" if is_gpu else "cpu", title, rows)
    return not any(map(errors_of, rows))


def run_compiler(options: argparse.Namespace) -> bool:
    """Measures compile time and memory."""
    rows = measure_compiler()
    for row in rows:
        print("{:50} {:>10}  {}".format(*describe_figure(row)))
    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    save(options, "compiler", model[1] if model else os.uname().machine, rows)
    return True


def run_report(options: argparse.Namespace) -> bool:
    """Writes the tables and the chart into docs/."""
    print(f"Wrote {write_report(options.results or RESULTS, ROOT / 'docs')}")
    return True


STAGES = {
    "prepare": prepare,
    "measure": run_measure,
    "compiler": run_compiler,
    "report": run_report,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("stages", nargs="*", metavar="STAGE", help=f"any of: {', '.join(STAGES)}")
    add("--folder", type=Path, default=ROOT / "build" / "bench-bundles", help="holds the bundles")
    add("--target", action="append", default=[], metavar="API=T", help="such as cuda=sm_90")
    add("--device", help="as atomic-run takes it; the default is cuda, else level-zero")
    add("--filter", default="", metavar="REGEX", help="keeps the workloads whose GROUP/NAME match")
    add("--results", type=Path, help="the folder of the JSON files, if not bench/results")
    options = parser.parse_args()
    stages = options.stages or (["prepare", "measure"] if options.filter else list(STAGES))
    for stage in set(stages) - set(STAGES):
        parser.error(f"there is no stage '{stage}'")
    try:
        passed = [STAGES[stage](options) for stage in stages]
    except (ToolError, OSError) as error:
        sys.exit(f"error: {error}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Runs five example kernels and compares each result with a serial reference."""

import argparse
import sys

import problems
from launch import ROOT, Array, Problem, ToolError, launch


def abridge(array: Array, shown: int = 6) -> str:
    """Spells the first elements, taken along the first dimension if there are several."""
    values = array.reshape(len(array), -1)[:shown, 0]
    text = " ".join(f"{value:.12g}" for value in values.tolist())
    return text if values.size == array.size else f"{text} ... ({array.size} elements)"


def show(example: str, kernel: str, problem: Problem, device: str) -> bool:
    """Runs one kernel, prints what happened, and tells whether the result is right."""
    print(f"examples/{example}.mlir, kernel {kernel}")
    flags = ["--device", device, "--kernel", kernel, "--explain"]
    try:
        outcome = launch(ROOT / "examples" / f"{example}.mlir", problem, flags)
    except ToolError as error:
        print(f"  FAILED    {error}\n")
        return False
    print(f"  device    {outcome.device}")
    for strategy in outcome.strategies:
        print(f"  strategy  {strategy}")
    for position, expected in problem.expected.items():
        print(f"  result    {abridge(outcome.outputs[position])}")
        print(f"  expected  {abridge(expected)}")
    mismatch = problem.find_mismatch(outcome.outputs)
    print(f"  WRONG     {mismatch}\n" if mismatch else "  right\n", flush=True)
    return mismatch is None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="level-zero", help="as atomic-run takes it")
    device = parser.parse_args().device
    verdicts = [show(*case, device) for case in problems.demo_kernels()]
    print(f"{sum(verdicts)} of {len(verdicts)} kernels gave the expected result.")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

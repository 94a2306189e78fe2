"""Runs cases on a device, and finds every one that is refused, crashes or gives a wrong result."""

import json
import re

from devices import Refusal
from launch import Problem, ToolError

from .cases import BLOCK, THREADS
from .compare import find_faults
from .formats import part_of
from .programs import Program
from .reference import compute_expected


def can_run(device, case):
    has_f64 = device.driver.api == "cuda" or json.loads(device.target)["f64"]
    needs_f64 = any(part_of(type.element) == "f64" for type in case.operands + case.results)
    return case.runs_on(device.driver.api) and (has_f64 or not needs_f64)


def halve(cases):
    return cases[: len(cases) // 2], cases[len(cases) // 2 :]


def compile_cases(compile, cases, faults):
    """Gives programs and their bundles. A case that stops the compiler goes to `faults`."""
    while cases:
        program = Program(cases)
        try:
            return [(program, compile(program.source))]
        except (Refusal, AssertionError) as error:
            message = str(error)
        errors = re.findall(r"\.mlir:(\d+):\d+: error: (.*)", message)
        refused = {program.find_case(int(line)): reason for line, reason in reversed(errors)}
        refused.pop(None, None)
        if not refused and len(cases) > 1:
            return [each for half in halve(cases) for each in compile_cases(compile, half, faults)]
        refused = refused or {cases[0]: message[:1000].strip()}
        faults += [f"{case.name}: does not compile: {reason}" for case, reason in refused.items()]
        cases = [case for case in cases if case not in refused]
    return []


def run_cases(device, cases, expected, faults):
    for program, bundle in compile_cases(device.compile, cases, faults):
        problem = Problem(list(program.arguments.values()), [THREADS // BLOCK], [BLOCK])
        try:
            outputs = device.launch(bundle, problem, read=[1, 2]).outputs
        except (ToolError, AssertionError) as error:
            if len(program.cases) > 1 and device.store.can_compile:
                for half in halve(program.cases):
                    run_cases(device, half, expected, faults)
            else:
                names = "; ".join(case.name for case in program.cases)
                faults.append(f"{names}: does not run: {str(error)[:1000]}")
            continue
        arrays = {"out": outputs[1], "memory": outputs[2]}
        for case in program.cases:
            faults += find_faults(device, case, program.read(case, arrays), expected[case])


def check(device, cases):
    """Gives a message for each fault."""
    expected, faults = compute_expected(device.store, cases), []
    run_cases(device, [case for case in cases if can_run(device, case)], expected, faults)
    return faults

"""Judges what a device gave for a case, and describes the first threads that are wrong."""

import json

import numpy as np

from .cases import OPERAND_NAMES, RESULT_NAMES, THREADS
from .formats import FORMATS, decode, is_complex, is_integer, part_of
from .operands import make_operands

FEWEST_THREADS, THREADS_SHOWN = 20, 3


def split(values):
    return np.stack([values.real, values.imag] if values.dtype == complex else [values], -1)


def find_unkept(device, element, values):
    """Marks the values that the device's arithmetic need not keep."""
    if is_integer(element) or device.driver.api == "cuda":
        return np.zeros(values.shape, bool)
    part, parts, target = part_of(element), split(values), json.loads(device.target)
    computed_as = part if part in ("f32", "f64") or target.get(part) else "f32"
    unkept = np.zeros(parts.shape, bool)
    if not device.keeps_subnormals(computed_as):
        unkept |= (parts != 0) & (abs(parts) < FORMATS[computed_as].min_normal)
    if computed_as not in target["keeps_special_values"]:
        unkept |= ~np.isfinite(parts) | (parts == 0)
    return unkept.any(-1)


def find_differences(element, got, want, tolerance):
    """Takes words by thread and element, and marks the elements that are wrong."""
    differs = got != want
    if is_integer(element) or not differs.any():
        return differs.any(-1)
    got, want, form = decode(element, got), decode(element, want), FORMATS[part_of(element)]
    differs &= ~(np.isnan(split(got)) & np.isnan(split(want)))
    magnitude = np.maximum(abs(want), max(tolerance.floor, form.min_normal))
    unit = np.ldexp(form.epsilon, np.frexp(magnitude)[1] - 1)
    is_near = np.isfinite(want) & (abs(got - want) <= tolerance.ulps * unit)
    if not tolerance.either_zero and not (is_complex(element) and tolerance.ulps):
        is_near &= got != want
    return differs.any(-1) & ~is_near


def select_elements(device, case, type, want):
    """Marks the elements of a result, or of a memref, that the device must get right."""
    counts = np.ones(want.shape[:2], bool)
    if not is_integer(type.element):
        counts &= ~find_unkept(device, type.element, decode(type.element, want))
    operands = make_operands(case.operands, case.prepare)
    excluded = [
        find_unkept(device, operand.element, values)
        for operand, values in zip(case.operands, operands, strict=True)
        if operand.kind != "memref"
    ]
    if where := case.get_tolerance(device.driver.api).where:
        excluded.append(~np.asarray(where(*operands), bool))
    for marks in (marks.reshape(THREADS, -1) for marks in excluded):
        is_elementwise = where and marks.shape == counts.shape
        counts &= ~(marks if is_elementwise else marks.any(1, keepdims=True))
    return counts


def describe_thread(case, thread):
    operands = make_operands(case.operands, case.prepare)
    named = zip(OPERAND_NAMES, operands, strict=False)
    return ", ".join([f"%i = {thread}", *(f"%{n} = {v[[thread]].tolist()[0]}" for n, v in named)])


@np.errstate(all="ignore")
def find_faults(device, case, got, want):
    """Takes what `Program.read` gives, and gives a message for each value that is wrong."""
    tolerance = case.get_tolerance(device.driver.api)
    named = list(zip(RESULT_NAMES, case.results, strict=False))
    named += [p for p in zip(OPERAND_NAMES, case.operands, strict=False) if p[1].kind == "memref"]
    faults = []
    for (name, type), *words in zip(named, got, want, strict=True):
        counts = select_elements(device, case, type, words[1])
        if counts.any(1).sum() < FEWEST_THREADS:
            faults.append(f"{case.name}: too few threads have operands for which %{name} counts")
        wrong = counts & find_differences(type.element, *words, tolerance)
        threads = np.flatnonzero(wrong.any(1))
        if not threads.size:
            continue
        lines = [f"{case.name}: %{name} is wrong in {threads.size} of {THREADS} threads"]
        for thread in threads[:THREADS_SHOWN]:
            k = wrong[thread].argmax()
            actual, expected = (decode(type.element, w[thread]).tolist()[k] for w in words)
            if actual == expected and is_integer(type.element):
                actual, expected = (f"the word {w[thread, k, 0]:#x}" for w in words)
            place = f"%{name}" if type.kind == "scalar" else f"element {k}"
            lines.append(
                f"{place} is {actual}, not {expected}, for {describe_thread(case, thread)}"
            )
        faults.append("\n    ".join(lines))
    return faults

"""Compares measured rows with their goals, and spells the figures."""

from typing import NamedTuple

from measure import OURS, VULKAN, Row

VULKAN_LIMIT = 1.5
"""The most that a time through Vulkan should be, over the time through CUDA."""


class Comparison(NamedTuple):
    rival: str
    milliseconds: float
    speedup: float
    goal: float | None
    is_met: bool

    @property
    def verdict(self) -> str:
        if self.goal is None:
            return ""
        return f"{spell(self.goal)}x, {'met' if self.is_met else 'missed'}"


def spell(value: float) -> str:
    """Gives three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 999.5 else f"{value:.3g}"


def time_of(row: Row, contestant: str) -> float | None:
    milliseconds: float | None = row["results"].get(contestant, {}).get("ms")
    return milliseconds


def errors_of(row: Row) -> dict[str, str]:
    return {name: result["error"] for name, result in row["results"].items() if "error" in result}


def compare(row: Row) -> list[Comparison]:
    comparisons = []
    ours = time_of(row, OURS)
    for rival in row["rivals"]:
        if ours and (theirs := time_of(row, rival["name"])):
            goal, slack = rival["goal"], rival["slack_ms"]
            is_close = slack > 0 and goal <= 1 and ours <= theirs + slack
            is_met = goal is None or theirs / ours >= goal or is_close
            comparisons.append(Comparison(rival["name"], theirs, theirs / ours, goal, is_met))
    return comparisons


def describe(row: Row) -> str:
    """Gives one line for the terminal, and one more for each failure."""
    ours, parts = time_of(row, OURS), []
    if variant := row["results"][OURS].get("variant"):
        parts.append(f"{spell(ours)} ms [{variant}]" if ours else f"right [{variant}]")
    for c in compare(row):
        missed = "" if c.is_met else f" (goal {c.verdict})"
        parts.append(f"{c.rival} {spell(c.milliseconds)} = {spell(c.speedup)}x{missed}")
    if vulkan := time_of(row, VULKAN):
        slow = " (slow)" if ours and vulkan > VULKAN_LIMIT * ours else ""
        parts.append(f"Vulkan {spell(vulkan)}{slow} [{row['results'][VULKAN]['variant']}]")
    lines = [f"{row['group'] + '/' + row['name']:35} {'; '.join(parts)}"]
    lines += [f"    {name} FAILED: {error[:300]}" for name, error in errors_of(row).items()]
    return "\n".join(lines)


def describe_figure(row: Row) -> tuple[str, str, str]:
    """Spells a row of the compiler's own figures: its name, its value and its verdict."""
    unit = "x" if row["unit"] == "x" else f" {row['unit']}"
    verdict = ""
    if limit := row["limit"]:
        verdict = f"at most {spell(limit)}{unit}, {'met' if row['value'] <= limit else 'missed'}"
    return row["name"], spell(row["value"]) + unit, verdict

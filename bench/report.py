"""Writes docs/benchmark-results.md and its charts from the files in bench/results."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from measure import OURS, VULKAN, Row
from verdicts import VULKAN_LIMIT, compare, describe_figure, errors_of, spell, time_of
from workloads import UNOPTIMISED

TITLES = {
    "contended": "Contended kernels",
    "own launch": "CUDA kernels under their own launch",
    "OpenCL": "OpenCL C kernels",
    "uncontended": "No contention, or little work",
    "examples": "Whole kernels",
    "reproducible": "Reproducible sums",
}
PREAMBLE = """# Benchmark results

`./dev bench` writes this page from the files in `bench/results`. [Benchmarks](benchmarks.md) has
the workloads and the method. Times are medians in milliseconds. The speed-up is the peer's time
over ours, and the goal is the least speed-up that the project aims for.
"""


def table(header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    every = [header, ["---"] * len(header), *lines]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in every)


def in_group(run: Row, group: str) -> list[Row]:
    return [row for row in run["rows"] if row["group"] == group]


def comparison_table(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        ours = [row["name"], f"`{row['results'][OURS].get('variant')}`"]
        ours.append(spell(time_of(row, OURS) or 0))
        for c in compare(row):
            peer = [f"`{c.rival}`", spell(c.milliseconds), f"{spell(c.speedup)}x", c.verdict]
            lines.append(ours + peer)
            ours = [""] * len(ours)
    return table(["Workload", "Variant", "Ours", "Peer", "Peer's time", "Speed-up", "Goal"], lines)


def sweep_table(rows: list[Row]) -> str:
    by_size: dict[str, list[str]] = {}
    for row in rows:
        cells = ["failed"] * 3
        for c in compare(row):
            speedup = f"{spell(c.speedup)}x" + ("" if c.is_met else ", goal missed")
            cells = [spell(time_of(row, OURS) or 0), spell(c.milliseconds), speedup]
        by_size.setdefault(row["name"].split()[1], []).extend(cells)
    columns = [UNOPTIMISED.join("``"), "Speed-up"]
    header = ["Cells", "Uniform keys: ours", *columns, "Zipf keys: ours", *columns]
    return table(header, ([size, *cells] for size, cells in by_size.items()))


def ratio_sentence(rows: list[Row]) -> str:
    wide, narrow = (time_of(row, OURS) for row in rows)
    if not wide or not narrow:
        return "A kernel failed.\n"
    return (
        f"Ten million adds into 100 bins take {spell(wide)} ms in f32 and {spell(narrow)} ms in "
        f"bf16, which is {spell(narrow / wide)}x.\n"
    )


def vulkan_table(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        if (cuda := time_of(row, OURS)) and (vulkan := time_of(row, VULKAN)):
            ratio = vulkan / cuda
            verdict = f"at most {VULKAN_LIMIT}x, {'met' if ratio <= VULKAN_LIMIT else 'missed'}"
            name = f"{row['group']}: {row['name']}"
            lines.append([name, spell(cuda), spell(vulkan), f"{spell(ratio)}x", verdict])
    return table(["Workload", "CUDA", "Vulkan", "Vulkan over CUDA", "Goal"], lines)


def device_sections(run: Row, chart: str | None) -> Iterator[str]:
    yield f"## {run['device']}\n"
    if chart:
        yield f"![Our time beside each peer's]({chart})\n"
    for group, title in TITLES.items():
        if rows := in_group(run, group):
            yield f"### {title}\n\n{comparison_table(rows)}"
    if rows := in_group(run, "sweep"):
        yield f"### Output size\n\n{sweep_table(rows)}"
    if len(rows := in_group(run, "one by one")) == 2:
        yield f"### Adds that may not be combined\n\n{ratio_sentence(rows)}"
    if any(time_of(row, VULKAN) for row in run["rows"]):
        yield f"### Through Vulkan\n\n{vulkan_table(run['rows'])}"
    for row in in_group(run, "scale"):
        if not errors_of(row):
            yield f"### Scale\n\nA kernel over a buffer of {row['name']} reaches each one once.\n"
    failures = [
        [f"{row['group']}: {row['name']}", name, error.splitlines()[0]]
        for row in run["rows"]
        for name, error in errors_of(row).items()
    ]
    if failures:
        yield f"### Failures\n\n{table(['Workload', 'Contestant', 'Error'], failures)}"


def draw_chart(run: Row, path: Path) -> None:
    """Draws a dot for each contestant of each contended workload, on a logarithmic time axis."""
    import matplotlib
    from matplotlib.figure import Figure

    rows = in_group(run, "contended")[::-1]
    figure = Figure(figsize=(8.5, 4.6), layout="constrained")
    axes = figure.subplots()
    names = dict.fromkeys(name for row in rows[::-1] for name in row["results"])
    for name, marker in zip(names, "osD^vP", strict=False):
        dots = [(ms, y) for y, row in enumerate(rows) if (ms := time_of(row, name))]
        style = {"color": "black", "zorder": 3} if name == OURS else {"alpha": 0.85}
        axes.plot([x for x, _ in dots], [y for _, y in dots], marker, label=name, **style)
    axes.set_yticks(range(len(rows)), [row["name"] for row in rows])
    axes.set(xscale="log", xlabel="milliseconds (further left is faster)", title=run["device"])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(color="0.9")
    figure.legend(loc="outside right center", frameon=False)
    # A fixed salt and no date give the same file for the same figures.
    with matplotlib.rc_context({"svg.hashsalt": "gpuatomic", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


def write_report(results: Path, docs: Path) -> Path:
    docs.mkdir(exist_ok=True)
    sections = [PREAMBLE]
    for kind, chart in (("gpu", "benchmark-results.svg"), ("cpu", None)):
        if (path := results / f"{kind}.json").exists():
            run = json.loads(path.read_text())
            sections += device_sections(run, chart)
            if chart:
                draw_chart(run, docs / chart)
    if (path := results / "compiler.json").exists():
        run = json.loads(path.read_text())
        figures = table(["Whole process", "Measured", "Goal"], map(describe_figure, run["rows"]))
        sections.append(f"## The compiler, on {run['device']}\n\n{figures}")
    page = docs / "benchmark-results.md"
    page.write_text("\n".join(sections))
    return page

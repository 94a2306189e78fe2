"""The page of rewrites, before and after, from the lit tests in test/Examples.

A test has four parts, with a blank line between them:

1. its RUN line;
2. a comment, whose first line is the section's heading and whose rest is its text;
3. its input, which is shown as "before", or as a link if an earlier example has the same;
4. its CHECK lines, which are shown as "after", with the comments among them.

The patterns start in one column, and are indented from there as the IR is.
"""

import re
import textwrap

from .common import NOTICE, ROOT, join

EXAMPLES = ROOT / "test" / "Examples"
CHAPTERS = {
    "Privatisation": [
        "register-across-a-loop",
        "folded-grid",
        "register-across-the-kernel",
        "table",
        "cache",
        "sweeps",
    ],
    "Variants": ["variants", "thread-coarsening"],
    "Fewer atomics": [
        "subgroup-with-one-address",
        "subgroup-with-runs",
        "lanes-in-pairs",
        "one-add-for-the-workgroup",
        "reading-before-writing",
        "vector-atomics-in-a-loop",
    ],
    "Batches": [
        "batch-with-a-butterfly",
        "batch-with-runs",
        "batch-with-a-vector-atomic",
        "batch-on-adjacent-lanes",
    ],
    "Legalisation and exact sums": [
        "compare-exchange-loop",
        "shared-retries",
        "masked-word",
        "float-maximum-on-the-bits",
        "exact-sum",
    ],
    "PTX": ["ptx-scopes-and-orders", "ptx-vector-atomic"],
}
INTRODUCTION = """
This page shows what each rewrite does to a small kernel. [Optimisations](optimisations.md) says
when it applies.

Each example is a test of the compiler. "Before" is its input, without the `gpu.module` around it.
"After" is an excerpt of the output, with values renamed and comments added. Indentation shows the
nesting, and `...` stands for a part of a line. To see all of the output, run the command at the
top of "After" in `test/Examples`.
"""
PARTS = re.compile(
    r"// RUN: (?P<command>[^\n]*) \| FileCheck[^\n]*\n\n"
    r"// (?P<heading>[^\n]*)\n(?P<text>(?://[^\n]*\n)+)\n"
    r"(?P<before>.*?)\n\n"
    r"(?P<after>(?://[^\n]*\n)+)",
    re.S,
)
CHECK = re.compile(r"// CHECK(?:-(?P<kind>NEXT|NOT|COUNT-(?P<count>\d+)))?:(?P<pattern>.*)")


def show_pattern(pattern: str) -> str:
    """Turns `%[[SUM:.*]] = arith.addi {{.*}}` into `%sum = arith.addi ...`."""
    named = re.sub(r"\[\[(\w+)(?::.*?)?\]\]", lambda variable: variable[1].lower(), pattern)
    return re.sub(r"%?\{\{.*?\}\}", "...", named)


def show_checks(text: str) -> str:
    """A comment takes the indentation of the pattern below it."""
    lines: list[str] = []
    comments: list[str] = []
    for line in text.splitlines():
        if not (check := CHECK.fullmatch(line)):
            comments.append(line)
        elif check["kind"] != "NOT":
            column = len(line) - len(check["pattern"].lstrip())
            shown = show_pattern(check["pattern"].lstrip())
            repeats = f"  // {check['count']} times" if check["count"] else ""
            lines += [" " * column + each for each in [*comments, shown + repeats]]
            comments = []
    return textwrap.dedent("\n".join(lines))


def show_input(text: str, heading: str, first_shown: dict[str, str]) -> str:
    """`first_shown` maps each input so far to the heading of the example that shows it."""
    first = first_shown.setdefault(text, heading)
    if first != heading:
        return f"The input is that of [{first}](#{first.lower().replace(' ', '-')})."
    module = re.fullmatch(r"gpu\.module [^\n]*\n(.*)\n\}", text, re.S)
    return f"```mlir\n// Before\n{textwrap.dedent(module[1]) if module else text}\n```"


def write_example(name: str, first_shown: dict[str, str]) -> str:
    path = EXAMPLES / f"{name}.mlir"
    parts = PARTS.fullmatch(path.read_text())
    if not parts:
        raise ValueError(f"{path} lacks the form that {__file__} describes")
    command = parts["command"].replace("%s", path.name)
    language = "ptx" if "--emit ptx" in command else "mlir"
    return join(
        [
            f"### {parts['heading']}",
            re.sub(r"^// ?", "", parts["text"], flags=re.M),
            show_input(parts["before"], parts["heading"], first_shown),
            f"```{language}\n// After: {command}\n{show_checks(parts['after'])}\n```",
        ]
    )


def write_rewrites() -> str:
    listed = {name for names in CHAPTERS.values() for name in names}
    if unlisted := {path.stem for path in EXAMPLES.glob("*.mlir")} - listed:
        raise ValueError(f"add {', '.join(sorted(unlisted))} to CHAPTERS in {__file__}")
    parts = ["# Rewrites, before and after", NOTICE.format("test/Examples"), INTRODUCTION]
    first_shown: dict[str, str] = {}
    for title, names in CHAPTERS.items():
        parts += [f"## {title}", *(write_example(name, first_shown) for name in names)]
    return join(parts)

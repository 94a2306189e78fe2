"""The references of ops and passes, from the Markdown that TableGen writes during the build."""

import re

from .common import BIN, NOTICE, ROOT, join, write_table


def read_reference(folder: str) -> str:
    text = (BIN.parent / "include" / "gpuatomic" / folder / "Reference.md").read_text()
    return re.sub(r" +$", "", text, flags=re.M)


def split_sections(text: str) -> dict[str, str]:
    """Gives the text under each third-level heading, by the heading's first word."""
    sections = re.findall(r"^### `?-?([\w.-]+).*?\n(.*?)(?=^###? |\Z)", text, re.M | re.S)
    return {name: body.strip() for name, body in sections}


def write_ops() -> str:
    """Keeps the prose. The rest describes the C++ classes, and arith's enums."""
    reference = read_reference("IR")
    sections = {}
    for name, body in split_sections(reference).items():
        prose = re.split(r"^(?:Traits:|Interfaces:|Effects:|#### )", body, flags=re.M)[0]
        sections[name] = re.sub(r"Syntax:\n\n```\n.*?```\n\n", "", prose, flags=re.S)

    source = (ROOT / "include/gpuatomic/IR/Ops.td").read_text()
    atomics = re.findall(r'^def .* : GPUAtomic_\w*Op<"(\w+)"', source, re.M)
    names = [f"gpuatomic.{name}" for name in atomics]
    others = [name for name in sections if name.startswith("gpuatomic.") and name not in names]
    return join(
        [
            "# Op reference",
            NOTICE.format("include/gpuatomic/IR/*.td"),
            reference[reference.index("_\n\n") + 1 : reference.index("[TOC]")],
            "[Semantics](../semantics.md) has the types and the memory model.",
            "## Atomic ops",
            *(f"### `{name}`\n\n{sections[name]}" for name in names),
            "## Ops that lowering writes",
            *(f"### `{name}`\n\n{sections[name]}" for name in others),
            "## Attributes",
            f"### `#gpuatomic.target`\n\n{sections['TargetAttr']}",
            f"### `#gpuatomic.expr`\n\n{sections['ExprAttr']}",
        ]
    )


def tabulate_options(block: re.Match[str]) -> str:
    """TableGen lists a pass's options, and its statistics, as preformatted text."""
    rows = [line.split(" : ", 1) for line in block[2].splitlines()]
    cells = [[f"`{name.strip(' -')}`", meaning] for name, meaning in rows]
    return write_table([[block[1], "Meaning"], *cells])


def write_passes() -> str:
    parts = [
        "# Pass reference",
        NOTICE.format("include/gpuatomic/*/Passes.td"),
        "`atomic-opt` and the [plugin](../embedding.md#the-mlir-opt-plugin) have these passes, and"
        " the\n[pipelines](../embedding.md#pipelines) made of them.",
    ]
    for folder in "Transforms", "Conversion":
        parts.append(f"## {folder}")
        for name, body in split_sections(read_reference(folder)).items():
            listing = r"#### (Option|Statistic)s\n\n```\n(.*?)\n```"
            parts += [f"### `{name}`", re.sub(listing, tabulate_options, body, flags=re.S)]
    return join(parts)

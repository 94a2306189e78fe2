"""Writes the pages that are made from the code. Run it after a build, with no arguments."""

import os
import re
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

DOCS = Path(__file__).resolve().parent
BIN = Path(os.environ.get("GPUATOMIC_BIN", DOCS.parent / "build" / "bin")).resolve()
NOTICE = "<!-- Written by docs/generate.py. Edit {} instead. -->"


def join(parts: Iterable[str]) -> str:
    return "\n\n".join(part.strip() for part in parts) + "\n"


def write_table(rows: list[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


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

    source = (DOCS.parent / "include/gpuatomic/IR/Ops.td").read_text()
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


PRESETS = ["level-zero", "vulkan", "intel-xe-lp", "intel-xe-hpg", "intel-xe-lpg"]
PRESETS += ["intel-xe-hpc", "intel-xe2", "intel-xe3", "intel-xe3p"]
PRESETS += ["sm_60", "sm_70", "sm_80", "sm_90"]
INTEGERS = ["i8", "i16", "i32", "i64", "i128"]
FLOATS = ["f16", "bf16", "f32", "f64"]
MOVES = ["assign", "load", "store", "compare_exchange", "update"]
INTEGER_KINDS = ["addi", "subi", "andi", "ori", "xori", "mins", "minu", "maxs", "maxu"]
INTEGER_KINDS += ["inc_wrap", "dec_wrap", "muli", "nandi", "subu_cond", "subu_sat"]
FLOAT_KINDS = ["addf", "subf", "mulf", "minnumf", "maxnumf", "minimumf", "maximumf"]
GLOBAL, WORKGROUP = "!llvm.ptr<1>", "!llvm.ptr<3>"

# The words of a remark, with the table's name for them. The first that matches counts.
STRATEGIES = [
    ("a loop in the driver", "driver", "one instruction, which the driver makes a loop of"),
    ("a lock in the driver", "lock", "the driver takes one lock for the whole workgroup"),
    ("native", "native", "one instruction"),
    ("masked word loop", "word loop", "a compare-exchange loop on the 32-bit word around the cell"),
    ("masked word", "word", "one instruction on that word"),
    ("integer atomic", "bits", "an integer minimum or maximum on the bits; a loop only for a NaN"),
    ("compare-exchange loop", "loop", "a compare-exchange loop on the cell"),
    ("unsupported", "no", "an error: the target lacks f64 arithmetic, or atomics of that width"),
]

Case = tuple[str, str, str]


def write_case(number: int, case: Case) -> str:
    """A function on one line, so that a remark's line says which case it is about."""
    verb, element, pointer = case
    types = f": {element}, {pointer}"
    op = {
        "load": f"load %p {types}",
        "store": f"store %v, %p {types}",
        "compare_exchange": f"compare_exchange %v, %v, %p {types}",
        "update": f"update %p {types} {{ ^bb0(%x: {element}): gpuatomic.yield %x : {element} }}",
    }.get(verb, f"modify {verb} %v, %p {types}")
    return f"func.func @f{number}(%v: {element}, %p: {pointer}) {{ gpuatomic.{op} return }}\n"


def ask_strategies(preset: str, cases: list[Case]) -> dict[Case, str]:
    remarks = subprocess.run(
        [BIN / "atomic-opt", f"--gpuatomic-explain=target={preset} optimize=false"],
        input="".join(write_case(number, case) for number, case in enumerate(cases)),
        capture_output=True,
        text=True,
        check=True,
    ).stderr
    return {
        cases[int(line) - 1]: next(name for words, name, _ in STRATEGIES if words in strategy)
        for line, strategy in re.findall(r":(\d+):\d+: remark: [^:]*: ([^.]*)", remarks)
    }


def tabulate_strategies(found: dict[Case, str], verbs: list[str], types: list[str]) -> str:
    """Ops whose rows are alike share one."""
    rows: dict[tuple[str, ...], list[str]] = {}
    for verb in verbs:
        pairs = [(found[verb, type, GLOBAL], found[verb, type, WORKGROUP]) for type in types]
        cells = tuple(" / ".join(dict.fromkeys(pair)) for pair in pairs)
        rows.setdefault(cells, []).append(verb)
    body = [[f"`{' '.join(names)}`", *cells] for cells, names in rows.items()]
    return write_table([["Op", *types], *body])


def write_support() -> str:
    families = [(INTEGER_KINDS + MOVES, INTEGERS), (FLOAT_KINDS + MOVES, FLOATS)]
    cases = [
        (verb, element, pointer)
        for verbs, types in families
        for verb in verbs
        for element in types
        for pointer in (GLOBAL, WORKGROUP)
    ]
    presets_by_tables: dict[str, list[str]] = {}
    for preset in PRESETS:
        found = ask_strategies(preset, cases)
        tables = join(tabulate_strategies(found, *family) for family in families)
        presets_by_tables.setdefault(tables, []).append(f"`{preset}`")

    legend = [[name, meaning] for _, name, meaning in STRATEGIES]
    return join(
        [
            "# Support",
            NOTICE.format("lib/Analysis/Strategy.cpp or lib/Target/Presets.cpp"),
            "How each op is lowered for each [preset](targets.md#presets), as the compiler's"
            " strategy function\nanswers. A cell with two entries is for global / workgroup memory."
            " A real device often has more\nthan `level-zero` or `vulkan`: `--explain` answers for"
            " any target.",
            write_table([["Entry", "Meaning"], *legend]),
            "`index` and pointers go as i64. [Semantics](semantics.md#types) has the other types.\n"
            "An NVIDIA preset that is not listed goes as the one before it.",
            *(f"## {', '.join(names)}\n\n{tables}" for tables, names in presets_by_tables.items()),
        ]
    )


ALLOW_LIST = "lib/Transforms/Ordinary/AllowList.def"
API_NAMES = {"All": "all", "NotVulkan": "Level Zero and CUDA", "PTX": "CUDA"}


class Allowed(NamedTuple):
    """An entry of the allow list. One of types has no dialect and no attributes."""

    apis: str
    dialect: str
    names: list[str]
    attributes: list[str]


def read_allow_list() -> list[Allowed]:
    """test/execution/test_differential.py reads the list through this too."""
    text = re.sub(r"//.*", "", (DOCS.parent / ALLOW_LIST).read_text())
    entries = []
    for macro, arguments in re.findall(r"^(ALLOW\w*)\((.*?)\)", text, re.M | re.S):
        apis, *fields = ("".join(re.split(r'"\s*"|"', part)) for part in arguments.split(","))
        dialect, names, attributes = fields if macro == "ALLOW" else ["", *fields, ""]
        entries.append(Allowed(apis.strip(), dialect.strip(), names.split(), attributes.split()))
    return entries


def tabulate_allowed(heading: str, entries: list[Allowed]) -> str:
    """Leaves out a column that has nothing to say."""

    def quote(names: list[str]) -> str:
        return f"`{' '.join(names)}`" if names else ""

    columns = [[heading, *(quote(entry.names) for entry in entries)]]
    if any(entry.attributes for entry in entries):
        columns.append(["Attributes", *(quote(entry.attributes) for entry in entries)])
    if any(entry.apis != "All" for entry in entries):
        columns.append(["APIs", *(API_NAMES[entry.apis] for entry in entries)])
    return write_table([list(row) for row in zip(*columns, strict=True)])


def write_ordinary_ops() -> str:
    by_dialect: dict[str, list[Allowed]] = {}
    for entry in read_allow_list():
        by_dialect.setdefault(entry.dialect, []).append(entry)
    return join(
        [
            "# Ordinary ops",
            NOTICE.format(ALLOW_LIST),
            "The types and upstream ops that a kernel may use beside the [atomic ops](ops.md). An"
            " op may carry\nthe attributes in its row, which are named as in MLIR's generic form. A"
            " table with no column of\nAPIs holds for all of them."
            " [Semantics](../semantics.md#kernels) has the other rules for kernels.",
            "## Types",
            tabulate_allowed("Scalars", by_dialect.pop("")),
            "Integers of any other width up to 63 work in `arith` and `vector` ops, but not in"
            " memory. A vector has\nany rank, up to 4,096 elements, and integers or floats of up to"
            " 64 bits. An `i128` cannot be converted\nto or from a float.",
            *(f"## `{name}`\n\n{tabulate_allowed('Ops', ops)}" for name, ops in by_dialect.items()),
        ]
    )


PAGES: dict[str, Callable[[], str]] = {
    "reference/ops.md": write_ops,
    "reference/ordinary-ops.md": write_ordinary_ops,
    "reference/passes.md": write_passes,
    "support.md": write_support,
}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write())

"""The list of ordinary ops, from the compiler's allow-list."""

import re
from typing import NamedTuple

from .common import NOTICE, ROOT, join, write_table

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
    text = re.sub(r"//.*", "", (ROOT / ALLOW_LIST).read_text())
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

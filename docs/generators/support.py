"""The support table, from what the compiler says of each op on each preset."""

import re
import subprocess

from .common import BIN, NOTICE, join, write_table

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

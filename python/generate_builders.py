"""Writes gpuatomic/_mlir_ops.py from the dialect's TableGen files. Run it with no arguments."""

import json
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OUTPUT = ROOT / "python" / "gpuatomic" / "_mlir_ops.py"
HEADER = '''"""Written by python/generate_builders.py. Edit include/gpuatomic/IR/*.td instead."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from ._mlir_build import build, spell_enum, spell_fastmath, spell_unit
'''

Record = dict[str, Any]


def read_records() -> dict[str, Record]:
    llvm = subprocess.check_output(["llvm-config-22", "--includedir"], text=True).strip()
    command = [
        "llvm-tblgen-22",
        "--dump-json",
        "-Iinclude",
        f"-I{llvm}",
        "include/gpuatomic/IR/Ops.td",
    ]
    records: dict[str, Record] = json.loads(subprocess.check_output(command, cwd=ROOT))
    return records


class Writer:
    def __init__(self) -> None:
        self.records = read_records()

    def get(self, reference: Record) -> Record:
        return self.records[reference["def"]]

    def list_fields(self, op: Record, dag: str) -> list[tuple[str, Record]]:
        return [(name, self.get(reference)) for reference, name in op[dag]["args"]]

    def write_enum(self, name: str) -> str:
        enum = self.records[name]
        cases = [self.get(case)["str"] for case in enum["enumerants"]]
        return f"{enum['className']} = Literal{cases}"

    def describe_attribute(self, name: str, attribute: Record) -> tuple[str, str]:
        """Gives the parameter, and the expression for the attribute's text."""
        base = self.get(attribute["baseAttr"]) if attribute["baseAttr"] else attribute
        if base["!name"] == "UnitAttr":
            return f"{name}: bool = False", f"spell_unit({name})"
        if base["!name"] == "Arith_FastMathAttr":
            return f"{name}: str | None = None", f"spell_fastmath({name})"
        enum = self.get(base["enum"])["className"]
        annotation = enum if base is attribute else f"{enum} | None = None"
        return f"{name}: {annotation}", f'spell_enum("{base["mnemonic"]}", {enum}, {name})'

    def get_result(self, op: Record, name: str, constraint: Record) -> str | None:
        """Gives the expression for a result's type, unless the caller must name it."""
        if constraint["!name"] == "I1":
            return '"i1"'
        for trait in map(self.get, op["traits"]):
            if "AllTypesMatch" in trait["!superclasses"] and name in trait["values"]:
                return f"{trait['values'][0]}.type"
        return None

    def write_op(self, op: Record) -> str:
        keywords: list[str] = []
        positional, operands, attributes, results = [], [], [], []
        for name, constraint in self.list_fields(op, "results"):
            result = self.get_result(op, name, constraint)
            positional += [] if result else [f"{name}: Any"]
            results.append(result or name)
        for name, field in self.list_fields(op, "arguments"):
            if "Attr" in field["!superclasses"]:
                parameter, text = self.describe_attribute(name, field)
                (keywords if "=" in parameter else positional).append(parameter)
                attributes.append(f'"{name}": {text}')
            elif "Variadic" in field["!superclasses"]:
                positional.append(f"{name}: Sequence[Any] = ()")
                operands.append(f"*{name}")
            # An op that is not registered can have no property.
            elif "Property" not in field["!superclasses"]:
                positional.append(f"{name}: Any")
                operands.append(name)
        has_body = bool(op["regions"]["args"])
        keywords += ["body: Callable[[Any], Any]"] * has_body + [
            "loc: Any = None",
            "ip: Any = None",
        ]
        lists = [
            f"[{', '.join(operands)}]",
            f"[{', '.join(results)}]",
            f"{{{', '.join(attributes)}}}",
        ]
        arguments = [f'"{op["opName"]}"', *lists, "loc", "ip", *["body"] * has_body]
        return (
            f"def {op['opName']}({', '.join([*positional, '*', *keywords])}) -> Any:\n"
            f'    """{op["summary"]}."""\n'
            f"    return build({', '.join(arguments)})"
        )

    def write(self) -> str:
        kinds = self.records["!instanceof"]
        ops = [self.records[name] for name in [*kinds["GPUAtomic_AccessOp"], "GPUAtomic_FenceOp"]]
        parts = [HEADER, *map(self.write_enum, kinds["GPUAtomic_Enum"]), *map(self.write_op, ops)]
        ruff = [ROOT / ".toolchain/venv/bin/ruff", "format", f"--stdin-filename={OUTPUT}"]
        return subprocess.check_output(list(map(str, ruff)), input="\n".join(parts), text=True)


if __name__ == "__main__":
    OUTPUT.write_text(Writer().write())

"""Finds the ops of some MLIR, and the attributes that they carry with a value of some effect."""

import re
from functools import cache

from launch import call

DEFAULTS = re.compile(
    r"\w+ = (#arith\.(overflow|fastmath)<none>|false)|(flags|noWrapFlags) = 0 : i32"
    r"|kind = #vector\.kind<add>"
)


def split_properties(text):
    """Takes the text after `<{`, and yields each property up to the closing brace."""
    depth, start = 0, 0
    for token in re.finditer(r'"[^"]*"|->|[<>]=|[][(){}<>,]', text):
        if depth == 0 and token[0] in ",}":
            yield text[start : token.start()].strip()
            if token[0] == "}":
                return
            start = token.end()
        depth += (token[0] in tuple("[({<")) - (token[0] in tuple("])}>"))


@cache
def find_uses(source, folder):
    """Gives names such as `arith.addi` and `arith.addi overflowFlags`."""
    path = folder / "source.mlir"
    path.write_text(source)
    flags = ["--mlir-print-op-generic", "--mlir-print-local-scope"]
    generic = call("atomic-opt", path, *flags).stdout
    uses = set()
    for op, properties in re.findall(r'"(\w+\.[\w.]+)"\(.*?\)(?:\[.*?\])? (?:<\{(.*))?', generic):
        given = (text for text in split_properties(properties) if not DEFAULTS.fullmatch(text))
        uses |= {op, *(f"{op} {text.split()[0]}" for text in given)}
    return uses

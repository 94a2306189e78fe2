"""Stands in for atomic-compile, and plants a fault in the source before it calls the real one.

Usage: faulty_compiler.py FAULT COMPILER ARGUMENT..., with the source on standard input.
"""

import re
import subprocess
import sys

MODIFY = re.compile(
    r"(?P<old>%\w+) = gpuatomic\.modify (?P<kind>\w+) (?P<value>%\w+), "
    r"(?P<place>%\w+\[(?P<index>%\w+)\]) .* : (?P<type>\w+), (?P<memref>memref<.*>)"
)

# The loop is bounded, or it would never get past a NaN.
LOOP = """
{old}_start = gpuatomic.load {place} : f32, {memref}
{old}_zero = arith.constant 0 : i32
{old}_one = arith.constant 1 : i32
{old}_bound = arith.constant 4000 : i32
{old}, {old}_rounds = scf.while (%guess = {old}_start, %round = {old}_zero)
    : (f32, i32) -> (f32, i32) {{
  %sum = arith.addf %guess, {value} : f32
  %seen, %same_bits = gpuatomic.compare_exchange %guess, %sum, {place} : f32, {memref}
  %same_value = arith.cmpf oeq, %seen, %guess : f32
  %gives_up = arith.cmpi eq, %round, {old}_bound : i32
  %done = arith.ori EXIT_TEST, %gives_up : i1
  %false = arith.constant false
  %again = arith.cmpi eq, %done, %false : i1
  scf.condition(%again) %seen, %round : f32, i32
}} do {{
^bb0(%seen: f32, %round: i32):
  %next = arith.addi %round, {old}_one : i32
  scf.yield %seen, %next : f32, i32
}}
"""

# An add on the whole word lets a byte's carry into the next one.
UNMASKED = """
{old}_index = arith.index_cast {index} : index to i32
{old}_three = arith.constant 3 : i32
{old}_lane = arith.andi {old}_index, {old}_three : i32
{old}_shift = arith.shli {old}_lane, {old}_three : i32
{old}_wide = arith.extui {value} : i8 to i32
{old}_moved = arith.shli {old}_wide, {old}_shift : i32
{old}_word = gpuatomic.modify addi {old}_moved, {place} view(word) : i32, {memref}
{old}_back = arith.shrui {old}_word, {old}_shift : i32
{old} = arith.trunci {old}_back : i32 to i8
"""

NON_ATOMIC = """
{old} = memref.load {place} : {memref}
{old}_sum = arith.addi {old}, {value} : i32
memref.store {old}_sum, {place} : {memref}
"""

SIGNED = "{old} = gpuatomic.modify maxs {value}, {place} : i32, {memref}"

# The kind and the type that each fault replaces, and with what.
FAULTS = {
    "float-compare": ("addf", "f32", LOOP.replace("EXIT_TEST", "%same_value")),
    "bit-compare": ("addf", "f32", LOOP.replace("EXIT_TEST", "%same_bits")),
    "missing-mask": ("addi", "i8", UNMASKED),
    "signed-maximum": ("maxu", "i32", SIGNED),
    "non-atomic": ("addi", "i32", NON_ATOMIC),
    "syntax-error": ("xori", "i32", "\n{old} = no.such_op"),
}


def main() -> int:
    kind, element, template = FAULTS[sys.argv[1]]

    def rewrite(op: re.Match[str]) -> str:
        matches = (op["kind"], op["type"]) == (kind, element)
        return template.format(**op.groupdict()) if matches else op[0]

    source = MODIFY.sub(rewrite, sys.stdin.read())
    return subprocess.run(sys.argv[2:], input=source.encode()).returncode


if __name__ == "__main__":
    sys.exit(main())

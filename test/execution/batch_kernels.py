"""Draws kernels in which a thread issues several atomics in a row, for random_kernels.py's trees.

Each form has addresses that no table would take, so that its atomics stay where they are.
"""

import random
from dataclasses import dataclass

import numpy as np
from c_kernels import write_c_kernel
from kernels import array, write_kernel
from random_kernels import (
    C_KINDS,
    FLOAT_KINDS,
    INTEGER_KINDS,
    Branch,
    Guard,
    Loop,
    While,
    Writer,
    evaluate,
    run_all,
    spell,
    spell_all,
)

ROWS, OPERANDS = 211, 64
# The first is whole subgroups of any size. In the last, a subgroup spans several rows.
BLOCKS = [[64, 1, 1], [61, 1, 1], [2, 23, 1]]
GROUPS = 37


@dataclass
class Load:
    variable: str
    name: str
    values: np.ndarray
    index: object

    def write(self, out):
        loaded = out.op(f"memref.load %{self.name}[{out.index(self.index)}]")
        out.lines.append(f"%{self.variable} = arith.index_cast {loaded} : i32 to index")

    def spell(self):
        return f"ulong {self.variable} = {self.name}[{spell(self.index)}];"

    def run(self, threads):
        threads[self.variable] = self.values[evaluate(self.index, threads)].astype(np.int64)


@dataclass
class Update:
    """Loads its operand, so that a load stands between it and the update before."""

    kind: str
    name: str
    cells: np.ndarray
    cell: object
    operands: np.ndarray
    operand: object

    def write(self, out):
        value = out.op(f"memref.load %operands[{out.index(self.operand)}]")
        out.op(f"gpuatomic.modify {self.kind} {value}, %{self.name}[{out.index(self.cell)}]")

    def spell(self):
        place = f"{self.name} + {spell(self.cell)}"
        return f"ATOMIC({C_KINDS[self.kind]}, {place}, operands[{spell(self.operand)}]);"

    def run(self, threads):
        combine = np.fmax if self.kind == "maxnumf" else (INTEGER_KINDS | FLOAT_KINDS)[self.kind]
        values = self.operands[evaluate(self.operand, threads)]
        combine.at(self.cells, evaluate(self.cell, threads), values)


class BatchKernel:
    """Has `arguments`, a launch shape and `expected`.

    - `butterfly`: a workgroup's threads share a row in each round of a loop, if they are in one
      row of the block.
    - `runs`: neighbouring threads often share a place, around which they update 18 cells or more.
    - `rows`: each thread has adjacent cells of its own.
    """

    def __init__(self, seed, form, element, kind):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.element, self.kind = element, kind
        self.grid, self.block = [GROUPS, 1, 1], BLOCKS[seed % len(BLOCKS)]
        self.count = GROUPS * int(np.prod(self.block))
        noises = self.numbers.integers(0, 2**20, self.count, np.int32)
        self.arguments = {"noises": noises, "operands": self.draw_operands()}
        self.expected = {}
        body = getattr(self, f"draw_{form}")()
        rest = [Load("noise", "noises", noises, "id"), *body]
        self.tree = [Guard("id", self.count - self.random.randint(0, 40), rest)]

        group, y, thread = np.indices((GROUPS, *self.block[1::-1])).reshape(3, -1)
        run_all(self.tree, {"id": np.arange(self.count), "group": group, "y": y, "thread": thread})

    def draw_operands(self):
        """Of each seven rows, one gets only -0, and one may get a NaN."""
        operands = array(self.element, self.numbers.integers(-3, 4, (7, OPERANDS)))
        if self.element.startswith("f"):
            operands[operands == 0] = -0.0 if self.kind.startswith("add") else 1
            operands[0], operands[1, 0] = -0.0, np.nan
        return operands.ravel()

    def add_output(self, name, size):
        self.arguments[name] = array(self.element, np.full(size, -0.0))
        self.expected[name] = self.arguments[name].copy()

    def load(self, variable, values, index):
        self.arguments[f"{variable}s"] = values.astype(np.int32)
        return Load(variable, f"{variable}s", self.arguments[f"{variable}s"], index)

    def update(self, name, row, width, offsets):
        def one(offset):
            operand = ("remui", ("addi", "noise", offset), OPERANDS)
            operand = ("addi", ("muli", ("remui", row, 7), OPERANDS), operand)
            cell = ("addi", ("muli", row, width), offset)
            operands = self.arguments["operands"]
            return Update(self.kind, name, self.expected[name], cell, operands, operand)

        return list(map(one, offsets))

    def diverge(self, statements, salt=0):
        """In some subgroups all lanes get there, and in others a few or none."""
        for modulus in self.random.sample([5, 7, 11], self.random.randint(0, 2)):
            noise = ("remui", ("addi", "noise", salt), modulus)
            value = ("addi", noise, ("remui", ("addi", "group", salt), modulus))
            statements = [
                Branch(value, modulus, statements, [])
                if self.random.random() < 0.7
                else Branch(value, modulus - 2, [], statements)
            ]
        return statements

    def draw_butterfly(self):
        width = self.random.choice([2, 3, 6, 9, 13])
        self.add_output("first", ROWS * width)
        self.add_output("second", ROWS)
        offsets = self.random.sample(range(width), width)
        updates = self.update("first", "row", width, offsets) + self.update("second", "row", 1, [0])
        place = ("addi", ("muli", "group", 30), "k")
        if self.random.random() < 0.6:
            place = ("addi", place, ("divui", "y", 3))
        row = self.load("row", self.numbers.integers(0, ROWS, 30 * GROUPS + 30), place)
        body = [row, *self.diverge(updates, "k")]
        loop = Loop("k", ("addi", ("remui", self.random.choice(["group", "noise"]), 9), 2), body)
        return [self.random.choice([loop, While("m", ("remui", "group", 9), [loop])])]

    def draw_runs(self):
        width = self.random.choice([2, 3, 4])
        self.add_output("first", (ROWS + 20) * width)
        lengths = self.numbers.choice([1, 1, 2, 3, 9, 40], self.count)
        rows = np.repeat(self.numbers.integers(0, ROWS, self.count), lengths)[: self.count]
        offsets = [2 * width * node + part for node in range(9) for part in range(width)]
        updates = self.update("first", "row", width, offsets)
        return [self.load("row", rows, "id"), *self.diverge(updates)]

    def draw_rows(self):
        width = self.random.choice([2, 3, 4, 7])
        self.add_output("first", self.count * (width + 1))
        offsets = self.random.sample(range(width), width)
        return self.diverge(self.update("first", "id", width + self.random.choice([0, 1]), offsets))

    def own_id(self):
        row = ("addi", ("muli", "group", self.block[1]), "y")
        return "addi", ("muli", row, self.block[0]), "thread"

    def as_mlir(self, arguments):
        out = Writer()
        out.lines.append("%y = gpu.thread_id y")
        out.lines.append(f"%id = arith.addi {out.index(self.own_id())}, `0` : index")
        for statement in self.tree:
            statement.write(out)
        return write_kernel("\n".join(out.lines), arguments)

    def as_c(self, arguments):
        ids = "ulong group = get_group_id(0), thread = get_local_id(0), y = get_local_id(1);"
        body = f"{ids}\nulong id = {spell(self.own_id())};\n{spell_all(self.tree)}"
        return write_c_kernel(body, arguments)

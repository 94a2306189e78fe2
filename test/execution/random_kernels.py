"""Draws kernels whose result is the same in any order, and works that result out in NumPy.

A kernel is a tree of statements. Each can write itself as MLIR and run itself on arrays that hold
one value for each thread.
"""

import itertools
import random
from dataclasses import dataclass

import numpy as np
from kernels import DTYPES, View, array, numbers

OPERATORS = {
    "addi": np.add,
    "muli": np.multiply,
    "divui": np.floor_divide,
    "remui": np.remainder,
    "xori": np.bitwise_xor,
    "minui": np.minimum,
}
INTEGER_KINDS = {
    "addi": np.add,
    "subi": np.subtract,
    "muli": np.multiply,
    "andi": np.bitwise_and,
    "ori": np.bitwise_or,
    "xori": np.bitwise_xor,
    "mins": np.minimum,
    "minu": np.minimum,
    "maxs": np.maximum,
    "maxu": np.maximum,
}
FLOAT_KINDS = {
    "addf": np.add,
    "subf": np.subtract,
    "mulf": np.multiply,
    "minimumf": np.minimum,
    "minnumf": np.minimum,
    "maximumf": np.maximum,
    "maxnumf": np.maximum,
}
LARGEST_EXACT = {"bf16": 2**8, "f16": 2**11, "f32": 2**24, "f64": 2**53}
SHAPES = [
    ([1201, 1, 1], [125, 1, 1]),
    ([600, 1, 1], [256, 1, 1]),
    ([31, 41, 1], [16, 8, 1]),
    ([11, 13, 9], [7, 5, 3]),
]


class Writer:
    def __init__(self):
        self.lines = []
        self.names = (f"%v{k}" for k in itertools.count())

    def op(self, text):
        name = next(self.names)
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, expression):
        """An expression is a number, a variable's name or a tuple (operator, left, right)."""
        if isinstance(expression, tuple):
            operator, left, right = expression
            return self.op(f"arith.{operator} {self.index(left)}, {self.index(right)} : index")
        return f"`{expression}`" if isinstance(expression, int) else f"%{expression}"

    def region(self, opening, statements):
        self.lines.append(opening + " {")
        for statement in statements:
            statement.write(self)
        self.lines.append("}")


def evaluate(expression, threads):
    if isinstance(expression, tuple):
        operator, left, right = expression
        return OPERATORS[operator](evaluate(left, threads), evaluate(right, threads))
    return (
        np.full_like(threads["id"], expression)
        if isinstance(expression, int)
        else threads[expression]
    )


def keep(threads, condition):
    return {name: values[condition] for name, values in threads.items()}


@dataclass
class Buffer:
    """An output, which takes one kind of atomic."""

    name: str
    element: str
    kind: str
    start: np.ndarray
    rarity: int = 1
    """Only one float addend in so many is not zero, which keeps every partial sum exact."""

    @property
    def is_float(self):
        return self.element in LARGEST_EXACT

    def reset(self):
        self.magnitudes = np.zeros(self.start.size)
        self.cells = np.array(numbers(self.start)) if self.is_float else self.start.copy()

    def excess(self):
        """Above 1, some order of the addends might round."""
        is_sum = self.kind in ("addf", "subf")
        return (self.magnitudes.max() + 8) / LARGEST_EXACT[self.element] if is_sum else 0

    def result(self):
        return array(self.element, self.cells) if self.is_float else self.cells


@dataclass
class Modify:
    """Goes through `argument`, which is the buffer or a view of it from `offset` on."""

    buffer: Buffer
    argument: str
    offset: int
    cell: object
    seed: object

    def operand(self):
        """Gives an expression, and what to subtract from it."""
        kind = self.buffer.kind
        if kind == "mulf":
            return ("muli", ("remui", self.seed, 2), 2), 1
        if kind in ("addf", "subf"):
            is_skipped = ("minui", ("remui", "noise", self.buffer.rarity), 1)
            is_kept = ("xori", is_skipped, 1)
            return ("addi", ("muli", ("remui", self.seed, 7), is_kept), ("muli", is_skipped, 2)), 2
        if self.buffer.is_float:
            return ("addi", ("muli", ("remui", self.seed, 128), 2), 1), 128
        # An even factor would soon leave only zeros.
        return ("addi", ("muli", self.seed, 0x9E3779B6), 1), 0 if kind == "muli" else 2**50 + 1

    def write(self, out):
        element = self.buffer.element
        expression, bias = self.operand()
        biased = out.op(f"arith.subi {out.index(expression)}, `{bias}` : index")
        value = out.op(
            f"arith.index_cast {biased} : index to {'i32' if self.buffer.is_float else element}"
        )
        if self.buffer.is_float:
            value = out.op(f"arith.sitofp {value} : i32 to {element}")
        size = out.op(f"memref.dim %{self.argument}, `0` : memref<?x{element}>")
        cell = out.index(("remui", self.cell, size[1:]))
        out.op(f"gpuatomic.modify {self.buffer.kind} {value}, %{self.argument}[{cell}]")

    def run(self, threads):
        buffer = self.buffer
        expression, bias = self.operand()
        values = (evaluate(expression, threads) - bias).astype(buffer.cells.dtype)
        cells = evaluate(self.cell, threads) % (buffer.start.size - self.offset) + self.offset
        memory = buffer.cells
        if buffer.kind.endswith("u"):
            memory, values = (a.view(f"u{a.itemsize}") for a in (memory, values))
        (INTEGER_KINDS | FLOAT_KINDS)[buffer.kind].at(memory, cells, values)
        if buffer.is_float:
            np.add.at(buffer.magnitudes, cells, abs(values))


@dataclass
class Branch:
    """With nothing in `otherwise`, this is also how a thread leaves early."""

    value: object
    bound: int
    then: list
    otherwise: list

    def write(self, out):
        condition = out.op(f"arith.cmpi ult, {out.index(self.value)}, `{self.bound}` : index")
        out.region(f"scf.if {condition}", self.then)
        out.region("else", self.otherwise)

    def run(self, threads):
        condition = evaluate(self.value, threads) < self.bound
        run_all(self.then, keep(threads, condition))
        run_all(self.otherwise, keep(threads, ~condition))


@dataclass
class Loop:
    variable: str
    trips: object
    body: list

    def write(self, out):
        out.region(f"scf.for %{self.variable} = `0` to {out.index(self.trips)} step `1`", self.body)

    def run(self, threads):
        trips = evaluate(self.trips, threads)
        for trip in range(trips.max(initial=0)):
            active = keep(threads, trip < trips)
            run_all(self.body, {**active, self.variable: evaluate(trip, active)})


@dataclass
class Ticket:
    """Uses an old value. Whoever gets each ticket, the tickets of a counter are 0, 1, 2 and on."""

    counters: Buffer
    checksums: Buffer
    cell: object

    def write(self, out):
        cell = out.index(("remui", self.cell, self.counters.start.size))
        old = out.op(f"gpuatomic.modify addi `1 : i32`, %{self.counters.name}[{cell}]")
        square = out.op(f"arith.muli {old}, {old} : i32")
        out.op(f"gpuatomic.modify addi {square}, %{self.checksums.name}[{cell}]")

    def run(self, threads):
        counts = self.counters.cells
        for cell, drawn in enumerate(np.bincount(evaluate(self.cell, threads) % counts.size)):
            tickets = np.arange(counts[cell], counts[cell] + drawn, dtype=np.int32)
            self.checksums.cells[cell : cell + 1] += (tickets * tickets).sum(dtype=np.int32)
            counts[cell] += drawn


@dataclass
class ReadBack:
    """Adds to the thread's own cell, then reads it into a variable for the statements after it."""

    buffer: Buffer
    variable: str

    def write(self, out):
        out.op(f"gpuatomic.modify addi `3 : i32`, %{self.buffer.name}[%id]")
        seen = out.op(f"memref.load %{self.buffer.name}[%id]")
        out.lines.append(f"%{self.variable} = arith.index_cast {seen} : i32 to index")

    def run(self, threads):
        self.buffer.cells[threads["id"]] += 3
        threads[self.variable] = self.buffer.cells[threads["id"]].astype(np.int64)


def run_all(statements, threads):
    for statement in statements:
        statement.run(threads)


class RandomKernel:
    """Has a `body` and `arguments` as kernels.py takes them, a launch shape and `expected`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        self.grid, self.block = SHAPES[seed % len(SHAPES)]
        self.count = int(np.prod(self.grid) * np.prod(self.block))
        self.arguments = {"noises": self.numbers.integers(0, 2**20, self.count, np.int32)}
        self.buffers = []
        self.doors = [door for _ in range(self.random.randint(1, 4)) for door in self.draw_output()]
        self.variables = (f"k{k}" for k in itertools.count())

        statements = [self.draw_statement([], 2, door) for door in self.doors]
        if self.random.random() < 0.3:
            counters, checksums = (self.add_buffer("i32", "addi", np.zeros(3)) for _ in range(2))
            ticket = Ticket(counters, checksums, self.random.choice([0, "group", "noise"]))
            statements.append(Branch(("remui", "noise", 5), 3, [ticket], []))
        if self.random.random() < 0.3:
            own = self.add_buffer("i32", "addi", self.numbers.integers(0, 99, self.count))
            statements += [ReadBack(own, "seen"), Modify(*self.doors[0], "seen", "seen")]
        self.tree = Branch("id", self.count - self.random.randint(0, 300), statements, [])
        self.expected = self.run()
        self.body = self.write()

    def add_buffer(self, element, kind, values):
        buffer = Buffer(f"out{len(self.buffers)}", element, kind, array(element, values))
        self.buffers.append(buffer)
        self.arguments[buffer.name] = buffer.start
        return buffer

    def draw_output(self):
        """Gives the ways to reach a new buffer: itself, and sometimes an overlapping argument."""
        choose = self.random.choice
        element = choose([*list(DTYPES)[:8], "i32", "f32"])
        kinds = list(FLOAT_KINDS if element in LARGEST_EXACT else INTEGER_KINDS)
        kind = choose([kinds[0], choose(kinds), choose(kinds)])
        size = choose([1, 2, 7, 255, 1000, 5001, 100_003])
        buffer = self.add_buffer(element, kind, 2 * self.numbers.integers(-3, 3, size) + 1)
        yield buffer, buffer.name, 0
        if self.random.random() < 0.2:
            offset = size // 3
            self.arguments[f"{buffer.name}_view"] = View(buffer.name, offset, (size - offset,))
            yield buffer, f"{buffer.name}_view", offset

    def draw_cell(self, loops):
        skewed = ("divui", 2**20, ("addi", "noise", 1))
        cells = [0, 5, "group", "thread", "id", ("divui", "id", 6), "y", "z", "noise", skewed]
        cell = self.random.choice(cells)
        if loops and self.random.random() < 0.6:
            return "addi", ("muli", cell, 8), self.random.choice(loops)
        return cell

    def draw_statement(self, loops, depth, door):
        """Draws a statement that reaches `door` at least, and perhaps other outputs."""
        choose = self.random.choice

        def draw_region(loops):
            doors = [door, *self.random.sample(self.doors, choose([0, 0, 1]))]
            return [self.draw_statement(loops, depth - 1, each) for each in doors]

        shape = choose(["modify", "branch", "loop"]) if depth else "modify"
        if shape == "branch":
            value = ("remui", choose(["noise", "id", "group", *loops]), 4)
            return Branch(
                value, choose([1, 3]), draw_region(loops), choose([[], draw_region(loops)])
            )
        if shape == "loop":
            variable = next(self.variables)
            trips = choose([2, 3, ("remui", "noise", 5), ("remui", "group", 4)])
            return Loop(variable, trips, draw_region([*loops, variable]))
        seed = choose([4, "noise", ("xori", "noise", "id"), *(("addi", "noise", k) for k in loops)])
        return Modify(*door, self.draw_cell(loops), seed)

    def run(self):
        extents = np.multiply(self.grid, self.block)
        z, y, x = np.indices(extents[::-1]).reshape(3, -1)
        threads = {"id": np.arange(self.count), "y": y, "z": z}
        threads |= {"group": x // self.block[0], "thread": x % self.block[0]}
        threads["noise"] = self.arguments["noises"].astype(np.int64)
        while True:
            for buffer in self.buffers:
                buffer.reset()
            self.tree.run(threads)
            inexact = [buffer for buffer in self.buffers if buffer.excess() > 1]
            if not inexact:
                return {buffer.name: buffer.result() for buffer in self.buffers}
            for buffer in inexact:
                buffer.rarity *= 2 * int(buffer.excess()) + 1

    def write(self):
        out = Writer()
        out.lines += ["%y = gpu.global_id y", "%z = gpu.global_id z"]
        out.lines += [f"%{op}_{d} = gpu.{op} {d}" for op in ("grid_dim", "block_dim") for d in "xy"]
        width, height = (("muli", f"grid_dim_{d}", f"block_dim_{d}") for d in "xy")
        above = out.index(("muli", ("addi", ("muli", "z", height), "y"), width))
        out.lines.append(f"%id = arith.addi {above if self.grid[1] > 1 else '`0`'}, %i : index")
        out.lines.append("%loaded = memref.load %noises[%id]")
        out.lines.append("%noise = arith.index_cast %loaded : i32 to index")
        self.tree.write(out)
        return "\n".join(out.lines)

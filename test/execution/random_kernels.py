"""Draws kernels whose result is the same in any order, and works that result out in NumPy.

A kernel is a tree of statements. Each can write itself as MLIR, spell itself in OpenCL C, and run
itself on arrays that hold one value for each thread.
"""

import itertools
import random
from dataclasses import dataclass

import numpy as np
from c_kernels import C_TYPES, write_c_kernel
from kernels import DTYPES, View, array, numbers, write_kernel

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
C_OPERATORS = {"addi": "+", "muli": "*", "divui": "/", "remui": "%", "xori": "^"}
C_KINDS = {
    **{f"{kind}i": kind for kind in ("add", "sub", "and", "or", "xor")},
    **{f"{kind}f": kind for kind in ("add", "sub")},
    **{kind + ending: kind for kind in ("min", "max") for ending in ("s", "u", "numf")},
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


def spell(expression):
    if not isinstance(expression, tuple):
        return f"{expression}UL" if isinstance(expression, int) else expression
    operator, left, right = expression[0], *map(spell, expression[1:])
    if operator == "minui":
        return f"__builtin_elementwise_min({left}, {right})"
    return f"({left} {C_OPERATORS[operator]} {right})"


def spell_all(statements):
    return "{\n" + "".join(f"{statement.spell()}\n" for statement in statements) + "}"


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

    def spell(self):
        buffer = self.buffer
        expression, bias = self.operand()
        element = ("u" if buffer.kind.endswith("u") else "") + C_TYPES[buffer.element]
        value = f"({element}){'(int)' if buffer.is_float else ''}({spell(expression)} - {bias}UL)"
        cell = spell(("remui", self.cell, buffer.start.size - self.offset))
        pointer = f"(global {element} *){self.argument} + {cell}"
        return f"ATOMIC({C_KINDS[buffer.kind]}, {pointer}, {value});"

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
    value: object
    bound: int
    then: list
    otherwise: list

    def write(self, out):
        condition = out.op(f"arith.cmpi ult, {out.index(self.value)}, `{self.bound}` : index")
        out.region(f"scf.if {condition}", self.then)
        out.region("else", self.otherwise)

    def spell(self):
        then, otherwise = spell_all(self.then), spell_all(self.otherwise)
        return f"if ({spell(self.value)} < {self.bound}) {then} else {otherwise}"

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

    def spell(self):
        k = self.variable
        return f"for (ulong {k} = 0; {k} < {spell(self.trips)}; ++{k}) {spell_all(self.body)}"

    def run(self, threads):
        trips = evaluate(self.trips, threads)
        for trip in range(trips.max(initial=0)):
            active = keep(threads, trip < trips)
            run_all(self.body, {**active, self.variable: evaluate(trip, active)})


@dataclass
class While:
    """Divides its variable by 3 until nothing is left, so no analysis counts its rounds."""

    variable: str
    start: object
    body: list

    def write(self, out):
        before = next(out.names)
        out.op(f"scf.while ({before} = {out.index(self.start)}) : (index) -> index {{")
        goes_on = out.op(f"arith.cmpi ne, {before}, `0` : index")
        out.lines.append(f"scf.condition({goes_on}) {before} : index")
        out.lines.append(f"}} do {{ ^round(%{self.variable}: index):")
        for statement in self.body:
            statement.write(out)
        out.lines.append(f"scf.yield {out.index(('divui', self.variable, 3))} : index }}")

    def spell(self):
        k = self.variable
        return f"for (ulong {k} = {spell(self.start)}; {k}; {k} /= 3) {spell_all(self.body)}"

    def run(self, threads):
        threads = {**threads, self.variable: evaluate(self.start, threads)}
        while (threads := keep(threads, threads[self.variable] != 0))["id"].size:
            run_all(self.body, threads)
            threads[self.variable] = threads[self.variable] // 3


@dataclass
class Guard:
    """Threads whose value reaches the bound return. `rest` is all that the kernel has left."""

    value: object
    bound: int
    rest: list

    def write(self, out):
        Branch(self.value, self.bound, self.rest, []).write(out)

    def spell(self):
        return f"if ({spell(self.value)} >= {self.bound}) return;\n{spell_all(self.rest)}"

    def run(self, threads):
        Branch(self.value, self.bound, self.rest, []).run(threads)


@dataclass
class Exchange:
    """Swaps `noise` with the thread at the workgroup's other end, through workgroup memory."""

    variable: str
    block: list

    def write(self, out):
        out.lines += [f"%local_{d} = gpu.thread_id {d}" for d in "xyz"]
        own = out.index(self.place())
        out.lines += [f"memref.store %loaded, %stage[{own}]", "gpu.barrier"]
        other = out.op(f"arith.subi `{np.prod(self.block) - 1}`, {own} : index")
        seen = out.op(f"memref.load %stage[{other}]")
        out.lines.append(f"%{self.variable} = arith.index_cast {seen} : i32 to index")

    def spell(self):
        ids = "".join(f"ulong local_{d} = get_local_id({k});\n" for k, d in enumerate("xyz"))
        own = spell(self.place())
        return (
            f"{ids}stage[{own}] = noise;\nbarrier(CLK_LOCAL_MEM_FENCE);\n"
            f"ulong {self.variable} = stage[{np.prod(self.block) - 1} - {own}];"
        )

    def place(self):
        row = ("addi", ("muli", "local_z", self.block[1]), "local_y")
        return "addi", ("muli", row, self.block[0]), "local_x"

    def run(self, threads):
        # Whole workgroups are present, and ids rise with the place in each.
        order = threads["workgroup"].argsort(kind="stable").reshape(-1, np.prod(self.block))
        threads[self.variable] = np.empty_like(threads["noise"])
        threads[self.variable][order] = threads["noise"][order[:, ::-1]]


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

    def spell(self):
        cell = spell(("remui", self.cell, self.counters.start.size))
        return (
            f"{{ uint old = ATOMIC(add, {self.counters.name} + {cell}, 1);\n"
            f"ATOMIC(add, {self.checksums.name} + {cell}, old * old); }}"
        )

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

    def spell(self):
        name = self.buffer.name
        return f"ATOMIC(add, {name} + id, 3);\nulong {self.variable} = {name}[id];"

    def run(self, threads):
        self.buffer.cells[threads["id"]] += 3
        threads[self.variable] = self.buffer.cells[threads["id"]].astype(np.int64)


def run_all(statements, threads):
    for statement in statements:
        statement.run(threads)


class RandomKernel:
    """Has a `body` and `arguments` as kernels.py takes them, a launch shape and `expected`."""

    elements = (*list(DTYPES)[:8], "i32", "f32")
    kinds = (*INTEGER_KINDS, *FLOAT_KINDS)
    statement_shapes = ("modify", "branch", "loop")
    chance_of_view = 0.2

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
        self.tree = self.arrange(statements)
        self.expected = self.run()
        self.body = self.write()

    def arrange(self, statements):
        return [Guard("id", self.count - self.random.randint(0, 300), statements)]

    def add_buffer(self, element, kind, values):
        buffer = Buffer(f"out{len(self.buffers)}", element, kind, array(element, values))
        self.buffers.append(buffer)
        self.arguments[buffer.name] = buffer.start
        return buffer

    def draw_output(self):
        """Gives the ways to reach a new buffer: itself, and sometimes an overlapping argument."""
        choose = self.random.choice
        element = choose(self.elements)
        kinds = FLOAT_KINDS if element in LARGEST_EXACT else INTEGER_KINDS
        kinds = [kind for kind in kinds if kind in self.kinds]
        kind = choose([kinds[0], choose(kinds), choose(kinds)])
        size = choose([1, 2, 7, 255, 1000, 5001, 100_003])
        buffer = self.add_buffer(element, kind, 2 * self.numbers.integers(-3, 3, size) + 1)
        yield buffer, buffer.name, 0
        if self.random.random() < self.chance_of_view:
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

        shape = choose(self.statement_shapes) if depth else "modify"
        if shape == "branch":
            value = ("remui", choose(["noise", "id", "group", *loops]), 4)
            return Branch(
                value, choose([1, 3]), draw_region(loops), choose([[], draw_region(loops)])
            )
        if shape == "loop":
            variable = next(self.variables)
            trips = choose([2, 3, ("remui", "noise", 5), ("remui", "group", 4)])
            return Loop(variable, trips, draw_region([*loops, variable]))
        if shape == "while":
            variable = next(self.variables)
            start = ("remui", choose(["noise", "group", "id"]), 14)
            return While(variable, start, draw_region([*loops, variable]))
        seed = choose([4, "noise", ("xori", "noise", "id"), *(("addi", "noise", k) for k in loops)])
        return Modify(*door, self.draw_cell(loops), seed)

    def number_workgroups(self):
        """Gives the number of each thread's workgroup."""
        workgroups = np.arange(np.prod(self.grid)).reshape(self.grid[::-1])
        return np.kron(workgroups, np.ones(self.block[::-1], np.int64)).ravel()

    def run(self):
        extents = np.multiply(self.grid, self.block)
        z, y, x = np.indices(extents[::-1]).reshape(3, -1)
        threads = {"id": np.arange(self.count), "y": y, "z": z}
        threads |= {"group": x // self.block[0], "thread": x % self.block[0]}
        threads["noise"] = self.arguments["noises"].astype(np.int64)
        threads["workgroup"] = self.number_workgroups()
        while True:
            for buffer in self.buffers:
                buffer.reset()
            run_all(self.tree, threads)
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
        for statement in self.tree:
            statement.write(out)
        return "\n".join(out.lines)


class GatheringKernel(RandomKernel):
    """Ends in updates that the optimiser must privatise, whatever it makes of those before them.

    - `separate` reads no id but the global one, so that LLVM IR gets variants too.
    - `overlapping` reaches some outputs through two arguments.
    - `barrier` has updates on both sides of a barrier, and threads that return after it.
    - `skipped-barrier` also has workgroups that return before it, on a test that each thread makes.
    """

    FORMS = ("separate", "overlapping", "barrier", "skipped-barrier")
    statement_shapes = ("modify", "branch", "loop", "while")

    def __init__(self, seed, form, is_c, lacks=()):
        self.form = form
        self.has_barrier = "barrier" in form
        self.chance_of_view = 0.7 if form == "overlapping" else 0
        self.elements = [e for e in self.elements if e not in lacks and (e in C_TYPES or not is_c)]
        self.kinds = C_KINDS if is_c else self.kinds
        super().__init__(seed)

    def arrange(self, statements):
        key = "swapped" if self.has_barrier else "noise"
        total, bins = (self.add_buffer("i32", "addi", np.ones(size)) for size in (1, 20_011))
        doors = [(bins, bins.name, 0)]
        if self.form == "overlapping":
            self.arguments["bins_view"] = View(bins.name, 5, (bins.start.size - 5,))
            doors.append((bins, "bins_view", 5))
        skewed = ("divui", 2**20, ("addi", key, 1))
        last = [Modify(*door, skewed, key) for door in doors]
        # Beside drawn loops, updates outside any loop would be too rare to privatise.
        if next(self.variables) != "k0":
            last = [Modify(*door, ("addi", skewed, ("muli", "a", "b")), key) for door in doors]
            last = [While("a", ("remui", key, 5), [While("b", ("addi", "a", 1), last)])]
        last.append(Modify(total, total.name, 0, 0, key))
        tail = [Guard(("remui", key, 11), 10, last)]
        if not self.has_barrier:
            return super().arrange(statements + tail)

        tree = [statements[0], Exchange(key, self.block), *super().arrange(statements[1:] + tail)]
        if self.form == "barrier":
            return tree
        noises = self.arguments["noises"]
        noises[:] = noises // 2 * 2 + (self.number_workgroups() % 5 == 3)
        return [Guard(("remui", "noise", 2), 1, tree)]

    def as_mlir(self, arguments):
        workgroup = {"stage": f"{np.prod(self.block)}xi32"} if self.has_barrier else None
        return write_kernel(self.body, arguments, workgroup)

    def as_c(self, arguments):
        ids = "group = get_group_id(0), thread = get_local_id(0)"
        if self.form == "separate":
            ids = "group = i / get_local_size(0), thread = i % get_local_size(0)"
        above = "(z * get_global_size(1) + y) * get_global_size(0)" if self.grid[1] > 1 else "0"
        lines = [
            f"local int stage[{np.prod(self.block)}];" if self.has_barrier else "",
            f"ulong y = get_global_id(1), z = get_global_id(2), {ids};",
            f"ulong id = {above} + i, noise = noises[id];",
            spell_all(self.tree),
        ]
        # Without it, few of the drawn updates could be put off past the others.
        viewed = {value.base for value in self.arguments.values() if isinstance(value, View)}
        restricted = {buffer.name for buffer in self.buffers} - viewed if viewed else ()
        return write_c_kernel("\n".join(lines), arguments, restricted=restricted)

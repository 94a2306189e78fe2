"""Fuses cases into one kernel.

Operands and results travel as 64-bit words, in a row for each thread, so that one signature serves
every type. Memref operands are views of one array of bytes.
"""

import re
from functools import cache

import numpy as np
from kernels import write_kernel

from .cases import OPERAND_NAMES, RESULT_NAMES, THREADS
from .formats import count_words, encode, is_complex, is_integer, part_of, width_of
from .operands import make_operands

ALIGNMENT = 64
GUARD_BYTE = 0xA5
PROLOGUE_NAMES = ("%i", "%thread", "%group", "%is_first")


def get_word_type(element):
    return np.dtype(f"u{min(max(width_of(element) // 8, 1), 8)}")


@cache
def encode_operands(types, prepare):
    """Gives a row of words for each scalar or vector, and of padded bytes for each memref."""
    encoded = []
    for type, values in zip(types, make_operands(types, prepare), strict=True):
        words = encode(type.element, values).reshape(THREADS, -1)
        if type.kind == "memref":
            data = words.astype(get_word_type(type.element)).view(np.uint8)
            padding = ALIGNMENT - data.shape[1] % ALIGNMENT
            encoded.append(np.pad(data, [(0, 0), (0, padding)], constant_values=GUARD_BYTE))
        else:
            # The bits above a narrow value are noise, which a truncation must drop.
            encoded.append(words | (0xA5A5A5A5A5A5A5A5 << width_of(type.element)) % 2**64)
    return encoded


class Program:
    """The kernel of some cases, its arguments, and where each case leaves its results."""

    def __init__(self, cases):
        self.cases = cases
        self.lines, self.helpers = [], []
        self.inputs, self.memories = [np.zeros((THREADS, 1), np.uint64)], []
        self.loaded = {}
        self.input_count, self.output_count, self.byte_count = 1, 0, 0
        self.outputs, self.regions = {}, {}
        for self.number, case in enumerate(cases):
            self.add(case)

        memory = np.hstack([*self.memories, np.zeros((THREADS, ALIGNMENT), np.uint8)])
        self.arguments = {
            "in": np.hstack(self.inputs).view(np.int64),
            "out": np.full((THREADS, self.output_count + 1), 0x5A5A5A5A, np.int64),
            "memory": memory.ravel().view(np.int8),
        }
        types = {
            name: f"memref<{'x'.join(map(str, values.shape))}xi{8 * values.itemsize}>"
            for name, values in self.arguments.items()
        }
        body = [f"%own = arith.muli %i, `{memory.shape[1]}` : index", *self.lines]
        body = [re.sub(r"\$(\w+)", lambda name: types[name[1]], line) for line in body]
        helpers = "\n".join(["", *self.helpers])
        self.source = write_kernel("\n".join(body), self.arguments, helpers=helpers, types=types)

    def mark(self, text):
        return [f"{line.strip()} // case {self.number}" for line in text.strip().splitlines()]

    def find_case(self, line_number):
        """Gives the case whose own text has a line. Cases share the lines that load operands."""
        mark = re.search(r"// case (\d+)$", self.source.splitlines()[line_number - 1])
        return mark and self.cases[int(mark[1])]

    def emit(self, op):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {op}")
        return name

    def add(self, case):
        names = {name: name for name in PROLOGUE_NAMES}
        self.regions[case], self.outputs[case] = [], []
        encoded = encode_operands(case.operands, case.prepare)
        for letter, type, data in zip(OPERAND_NAMES, case.operands, encoded, strict=False):
            is_memref = type.kind == "memref"
            names[f"%{letter}"] = (
                self.view(case, type, data) if is_memref else self.load(type, data)
            )

        def rename(text, names):
            symbol = r"[%^@][a-z]\w*"
            return re.sub(symbol, lambda m: names.get(m[0], f"{m[0]}_{self.number}"), text)

        self.helpers += self.mark(rename(case.helpers, {}))
        self.lines += self.mark(rename(case.text, names))
        for letter, type in zip(RESULT_NAMES, case.results, strict=False):
            start = self.output_count
            self.store(type, f"%{letter}_{self.number}")
            self.outputs[case].append(slice(start, self.output_count))

    def view(self, case, type, data):
        start = self.emit(f"arith.addi %own, `{self.byte_count}` : index")
        self.regions[case].append(slice(self.byte_count, self.byte_count + data.shape[1]))
        self.byte_count += data.shape[1]
        self.memories.append(data)
        return self.emit(f"memref.view %memory[{start}][] : $memory to {type.text}")

    def load(self, type, words):
        key = type.text, words.tobytes()
        if key not in self.loaded:
            self.inputs.append(words)
            lanes = [self.load_scalar(type.element) for _ in range(type.count)]
            if type.kind == "vector":
                lanes = [self.emit(f"vector.from_elements {', '.join(lanes)} : {type.text}")]
            self.loaded[key] = lanes[0]
        return self.loaded[key]

    def load_scalar(self, element):
        if is_complex(element):
            real, imaginary = (self.load_scalar(part_of(element)) for _ in range(2))
            return self.emit(f"complex.create {real}, {imaginary} : {element}")
        if count_words(element) == 2:
            low, high = (
                self.emit(f"arith.extui {self.load_scalar('i64')} : i64 to {element}")
                for _ in range(2)
            )
            high = self.emit(f"arith.shli {high}, `64 : {element}` : {element}")
            return self.emit(f"arith.ori {low}, {high} : {element}")
        value = self.emit(f"memref.load %in[%i, `{self.input_count}`] : $in")
        self.input_count += 1
        integer = f"i{width_of(element)}"
        if integer != "i64":
            value = self.emit(f"arith.trunci {value} : i64 to {integer}")
        return self.reinterpret(value, integer, element)

    def reinterpret(self, value, source, target):
        if source == target:
            return value
        op = "index_cast" if is_integer(source) and is_integer(target) else "bitcast"
        return self.emit(f"arith.{op} {value} : {source} to {target}")

    def store(self, type, value):
        if type.kind == "scalar":
            self.store_scalar(type.element, value)
            return
        for position in np.ndindex(type.shape):
            lane = f"vector.extract {value}{list(position)} : {type.element} from {type.text}"
            self.store_scalar(type.element, self.emit(lane))

    def store_scalar(self, element, value):
        if is_complex(element):
            for op in "re", "im":
                self.store_scalar(part_of(element), self.emit(f"complex.{op} {value} : {element}"))
        elif count_words(element) == 2:
            for word in value, self.emit(f"arith.shrui {value}, `64 : {element}` : {element}"):
                self.store_scalar("i64", self.emit(f"arith.trunci {word} : {element} to i64"))
        else:
            integer = f"i{width_of(element)}"
            value = self.reinterpret(value, element, integer)
            if integer != "i64":
                value = self.emit(f"arith.extui {value} : {integer} to i64")
            self.lines.append(f"memref.store {value}, %out[%i, `{self.output_count}`] : $out")
            self.output_count += 1

    def read(self, case, arrays):
        """Gives the words of a case's results, then of its memrefs, by thread and element."""
        out, memory = arrays["out"].view(np.uint64), arrays["memory"].reshape(THREADS, -1)
        parts = [out[:, columns] for columns in self.outputs[case]]
        memrefs = [type for type in case.operands if type.kind == "memref"]
        for type, region in zip(memrefs, self.regions[case], strict=True):
            parts.append(memory[:, region].view(get_word_type(type.element)).astype(np.uint64))
        return [
            words.reshape(THREADS, -1, count_words(type.element))
            for type, words in zip([*case.results, *memrefs], parts, strict=True)
        ]

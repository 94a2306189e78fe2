"""The kernels of `ExactSum`, over the planes that docs/reproducible-sums.md describes.

The limbs of a launch under `--reproducible` are the compiler's own affair, and may change with it.
These are stored and sent between releases, and are carried so that a sum has just one form.
"""

from typing import NamedTuple

from ._floats import FRACTION_BITS, FloatFormat
from ._integers import Integer, loop
from ._source import FLAG, Source, get_memref

DIGIT_BITS = 28
HALF_BASE = 1 << DIGIT_BITS - 1
"""A carried limb is at least the negative of this, and less than it."""
COUNT_BITS = 21
NAN, PLUS_INFINITY, MINUS_INFINITY = (1 << field * COUNT_BITS for field in range(3))
"""The units of the three counts in the first plane."""

_PLANES = "memref<?x?xi64>"


class Format(FloatFormat):
    def __init__(self, type: str) -> None:
        super().__init__(type)
        # Two limbs lie above the largest float.
        self.limbs = (self.top_field - 2 + self.fraction) // DIGIT_BITS + 3


class _Planes:
    """One cell of the argument `name`."""

    def __init__(self, source: Source, name: str, cell: str) -> None:
        self._source, self._name, self._cell = source, name, cell

    def _locate(self, plane: Integer | int) -> str:
        plane = plane if isinstance(plane, Integer) else Integer(self._source, plane)
        return f"%{self._name}[{plane.to_index()}, {self._cell}]"

    def __getitem__(self, plane: Integer | int) -> Integer:
        load = f"memref.load {self._locate(plane)} : {_PLANES}"
        return Integer(self._source, self._source.add(load))

    def __setitem__(self, plane: Integer | int, value: Integer) -> None:
        self._source.lines.append(f"memref.store {value.name}, {self._locate(plane)} : {_PLANES}")

    def modify(self, kind: str, plane: Integer | int, value: Integer) -> None:
        update = f"{kind} {value.name}, {self._locate(plane)}"
        self._source.add(f"gpuatomic.modify {update} : i64, {_PLANES}")


def _get_extent(source: Source, name: str, axis: int, memref: str) -> str:
    return source.add(f"memref.dim %{name}, {source.constant(axis, 'index')} : {memref}")


def _is_below(source: Source, left: str, right: str) -> str:
    return source.add(f"arith.cmpi ult, {left}, {right} : index")


def _get_parts(source: Source, element: str) -> list[str]:
    """Gives the two cells of a complex element."""
    first = source.multiply(element, source.constant(2, "index"))
    return [first, source.add(f"arith.addi {first}, {source.constant(1, 'index')} : index")]


def _has(counts: Integer, unit: int) -> str:
    return (counts & unit * ((1 << COUNT_BITS) - 1)).compare("ne", 0)


def _add_float(source: Source, format: Format, value: str, cell: _Planes) -> None:
    bits = format.to_bits(source, value).to("i64")
    magnitude, is_negative = bits & ~format.sign, bits.compare("slt", 0)
    with source.when(magnitude.compare("slt", format.infinity)):
        significand, position = format.split(magnitude)
        limb = position // DIGIT_BITS
        shift = position - limb * DIGIT_BITS
        for place in range((format.fraction + DIGIT_BITS - 1) // DIGIT_BITS + 1):
            digit = significand >> place * DIGIT_BITS - shift if place else significand << shift
            digit &= (1 << DIGIT_BITS) - 1
            cell.modify("addi", limb + (place + 1), digit.but(is_negative, 0 - digit))
        source.otherwise()
        unit = Integer(source, PLUS_INFINITY).but(is_negative, MINUS_INFINITY)
        cell.modify("ori", 0, unit.but(magnitude.compare("ne", format.infinity), NAN))


class Addition(NamedTuple):
    """Adds `values[i, ...]` to row `index[i, ...]` of `planes`, which has `rows` of them."""

    type: str
    index_type: str
    value_type: str
    rank: int
    has_second_axis: bool
    reproducible: bool = False

    def get_source(self) -> str:
        source, format = Source(self.has_second_axis), Format(self.type)
        keys = get_memref(self.rank, self.index_type, False)
        values = get_memref(self.rank, self.value_type, False)

        # `column` numbers the cells of a row, of which there are `width`.
        position, width = [source.thread], source.constant(1, "index")
        for axis in reversed(range(1, self.rank)):
            size, rest = _get_extent(source, "index", axis, keys), position[0]
            position[:1] = (
                source.add(f"arith.{op} {rest}, {size} : index") for op in ("divui", "remui")
            )
            width = source.multiply(width, size)
        column = source.add(
            f"arith.subi {source.thread}, {source.multiply(position[0], width)} : index"
        )
        with source.when(_is_below(source, position[0], _get_extent(source, "index", 0, keys))):
            key = source.add(f"memref.load %index[{', '.join(position)}] : {keys}")
            value = source.add(f"memref.load %values[{', '.join(position)}] : {values}")
            key = source.convert(key, self.index_type, "index")
            with source.when(_is_below(source, key, source.convert("%rows", "i64", "index"))):
                cell = source.add(f"arith.addi {source.multiply(key, width)}, {column} : index")
                for part, at in self._split(source, value, cell):
                    _add_float(source, format, part, _Planes(source, "planes", at))
                source.otherwise()
                source.set_flag("stray")
        parameters = {"planes": _PLANES, "index": keys, "values": values, "rows": "i64"}
        return source.finish(parameters | {"stray": FLAG})

    def _split(self, source: Source, value: str, cell: str) -> list[tuple[str, str]]:
        """Gives the floats of a value, each with its cell."""
        value = source.convert(value, self.value_type, self.type)
        if self.type in FRACTION_BITS:
            return [(value, cell)]
        parts = [source.add(f"complex.{op} {value} : {self.type}") for op in ("re", "im")]
        return list(zip(parts, _get_parts(source, cell), strict=True))


class Carrying(NamedTuple):
    """Gives `planes` its one form, after adding `other` to it if it `merges`."""

    type: str
    merges: bool
    has_second_axis: bool
    reproducible: bool = False

    def get_source(self) -> str:
        source, limbs = Source(self.has_second_axis), Format(self.type).limbs
        cell, other = (_Planes(source, name, source.thread) for name in ("planes", "other"))

        def load(plane: Integer | int) -> Integer:
            return cell[plane] + other[plane] if self.merges else cell[plane]

        count = _get_extent(source, "planes", 1, _PLANES)
        with source.when(_is_below(source, source.thread, count)):
            counts, flags = load(0), Integer(source, 0)
            for unit in (NAN, PLUS_INFINITY, MINUS_INFINITY):
                flags = flags.but(_has(counts, unit), flags | unit)
            cell[0] = flags
            carry = [Integer(source, 0)]
            with loop(Integer(source, limbs - 1), carry) as limb:
                total = load(limb + 1) + carry[0]
                carry[0] = total + HALF_BASE >> DIGIT_BITS
                cell[limb + 1] = total - (carry[0] << DIGIT_BITS)
            cell[limbs] = top = load(limbs) + carry[0]
            with source.when((top + HALF_BASE).compare("uge", 2 * HALF_BASE)):
                source.set_flag("overflow")
        parameters = {"planes": _PLANES, "overflow": FLAG}
        return source.finish(parameters | ({"other": _PLANES} if self.merges else {}))


def _round_limbs(source: Source, format: Format, cell: _Planes) -> Integer:
    """Gives the bits of the nearest float."""
    # The sum is `lead` << `dropped`, plus a tail that is smaller than the last bit of `lead`.
    state = [Integer(source, 0)] * 3
    with loop(Integer(source, format.limbs), state) as step:
        lead, dropped, tail = state
        digit = cell[format.limbs - step]
        room = (61 - abs(lead).bit_length()).at_most(DIGIT_BITS).but(dropped.compare("ne", 0), 0)
        excess = DIGIT_BITS - room
        kept = (digit >> excess).but(room.compare("eq", 0), 0)
        # The first part of the tail that is not zero outweighs the rest, and so gives its sign.
        tail = tail.but(tail.compare("eq", 0), digit - (kept << excess))
        state[:] = (lead << room) + kept, dropped + excess, tail
    lead, dropped, tail = state
    # One more bit stands for the tail, so that only a true tie looks like one.
    return format.round((lead << 1) + tail.at_least(-1).at_most(1), dropped - 1)


class Rounding(NamedTuple):
    """Writes the floats nearest to carried `planes` to `out`."""

    type: str
    has_second_axis: bool
    reproducible: bool = False

    def get_source(self) -> str:
        source, format = Source(self.has_second_axis), Format(self.type)
        out = get_memref(1, self.type, True)
        with source.when(_is_below(source, source.thread, _get_extent(source, "out", 0, out))):
            if self.type in FRACTION_BITS:
                value = self._round(source, format, source.thread)
            else:
                cells = _get_parts(source, source.thread)
                real, imaginary = (self._round(source, format, cell) for cell in cells)
                value = source.add(f"complex.create {real}, {imaginary} : {self.type}")
            source.lines.append(f"memref.store {value}, %out[{source.thread}] : {out}")
        return source.finish({"planes": _PLANES, "out": out})

    @staticmethod
    def _round(source: Source, format: Format, at: str) -> str:
        cell = _Planes(source, "planes", at)
        bits, flags = _round_limbs(source, format, cell), cell[0]
        bits = bits.but(flags.compare("ne", 0), format.nan)
        bits = bits.but(flags.compare("eq", PLUS_INFINITY), format.infinity)
        bits = bits.but(flags.compare("eq", MINUS_INFINITY), format.infinity | format.sign)
        return format.from_bits(bits)

"""The source of `histogramdd`: each thread searches the edges for its point, and adds to a cell."""

from typing import NamedTuple

from ._kernels import get_kind
from ._source import Source, get_memref


class Binning(NamedTuple):
    """Everything that selects a kernel. It takes the cells, each axis, and any weights."""

    type: str
    axes: tuple[tuple[str, str], ...]
    """The type of a coordinate, and the float type of the edges that it is compared with."""
    weight_type: str | None
    reproducible: bool
    has_second_axis: bool

    def get_source(self) -> str:
        source = Source(self.has_second_axis)
        parameters = {"out": get_memref(1, self.type, True)}
        for axis, (type, edge_type) in enumerate(self.axes):
            parameters[f"points{axis}"] = get_memref(1, type, False)
            parameters[f"edges{axis}"] = get_memref(1, edge_type, True)
        if self.weight_type:
            parameters["weights"] = get_memref(1, self.weight_type, False)

        def load(name: str, type: str, wanted: str) -> str:
            value = source.add(f"memref.load %{name}[{source.thread}] : {parameters[name]}")
            return source.convert(value, type, wanted)

        cell = source.constant(0, "index")
        count = source.add(f"memref.dim %points0, {cell} : {parameters['points0']}")
        with source.when(source.add(f"arith.cmpi ult, {source.thread}, {count} : index")):
            is_inside = source.add("arith.constant true")
            for axis, (type, edge_type) in enumerate(self.axes):
                point = load(f"points{axis}", type, edge_type)
                bins, bin, is_between = _search(source, point, f"%edges{axis}", edge_type)
                cell = source.add(f"arith.addi {source.multiply(cell, bins)}, {bin} : index")
                is_inside = source.add(f"arith.andi {is_inside}, {is_between} : i1")
            with source.when(is_inside):
                if self.weight_type:
                    weight = load("weights", self.weight_type, self.type)
                else:
                    weight = source.constant(1, self.type)
                update = f"{get_kind('sum', self.type)} {weight}, %out[{cell}]"
                source.add(f"gpuatomic.modify {update} : {self.type}, {parameters['out']}")
        return source.finish(parameters)


def _search(source: Source, point: str, edges: str, type: str) -> tuple[str, str, str]:
    """Gives the number of bins, the last that starts at or below the point, and if it holds it."""
    memref = get_memref(1, type, True)
    zero, one = source.constant(0, "index"), source.constant(1, "index")

    def compare(predicate: str, position: str) -> str:
        edge = source.add(f"memref.load {edges}[{position}] : {memref}")
        return source.add(f"arith.cmpf {predicate}, {point}, {edge} : {type}")

    size = source.add(f"memref.dim {edges}, {zero} : {memref}")
    bins = source.add(f"arith.subi {size}, {one} : index")
    # Every thread takes the same number of rounds, so a subgroup stays together.
    found = f"{edges}_found"
    source.lines.append(
        f"{found}:2 = scf.while (%first = {zero}, %left = {bins})"
        " : (index, index) -> (index, index) {"
    )
    goes_on = source.add(f"arith.cmpi ugt, %left, {one} : index")
    source.lines.append(f"scf.condition({goes_on}) %first, %left : index, index")
    source.lines += ["} do {", "^bb0(%first: index, %left: index):"]
    half = source.add(f"arith.shrui %left, {one} : index")
    middle = source.add(f"arith.addi %first, {half} : index")
    first = source.add(f"arith.select {compare('oge', middle)}, {middle}, %first : index")
    left = source.add(f"arith.subi %left, {half} : index")
    source.lines += [f"scf.yield {first}, {left} : index, index", "}"]
    is_between = source.add(f"arith.andi {compare('oge', zero)}, {compare('ole', bins)} : i1")
    return bins, f"{found}#0", is_between

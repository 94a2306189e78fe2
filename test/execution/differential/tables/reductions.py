"""Ops of the vector dialect that combine elements.

Sums and products of floats get small whole numbers, so that every order gives the same result.
"""

from dataclasses import replace
from functools import partial
from itertools import cycle

import numpy as np

from ..cases import EITHER_ZERO, EXACT, Case
from ..formats import is_integer, vector_of
from .floats import FLOATS
from .integers import INTEGERS

INTEGER_KINDS = ["add", "mul", "and", "or", "xor", "minsi", "minui", "maxsi", "maxui"]
FLOAT_KINDS = ["add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf"]


def combine(kind, element, shapes, result_shapes, text, extra=()):
    """Makes a case whose operands have these shapes, and are followed by those of `extra`."""
    is_rounded = not is_integer(element) and (kind in ("add", "mul") or "outerproduct" in text)
    bounds = " in -3..3" if is_rounded else ""
    operands = [*(vector_of(shape, element) + bounds for shape in shapes), *extra]
    results = [vector_of(shape, element) for shape in result_shapes]
    tolerance = EITHER_ZERO if is_rounded or "numf" in kind else EXACT
    return Case(f"{', '.join(operands)} -> {', '.join(results)}", text, tolerance=tolerance)


def pair_kinds(start):
    """Gives every kind once, with element types that depend on `start`."""
    for kinds, elements in (INTEGER_KINDS, INTEGERS[1:5]), (FLOAT_KINDS, FLOATS):
        yield from zip(kinds, cycle(elements[start:] + elements[:start]))


def list_reductions():
    lengths = cycle(["3", "4", "2", "5", "1"])
    for kinds, elements in (INTEGER_KINDS, INTEGERS), (FLOAT_KINDS, FLOATS):
        for kind, element in ((kind, element) for kind in kinds for element in elements):
            shape = next(lengths)
            types = f"{vector_of(shape, element)} into {element}"
            text = f"%r = vector.reduction <{kind}>, %a : {types}"
            yield combine(kind, element, [shape], [None], text)
    for kind, element in pair_kinds(0):
        text = f"%r = vector.reduction <{kind}>, %a, %b : vector<3x{element}> into {element}"
        yield combine(kind, element, ["3", None], [None], text)
    for kind in "minimumf", "maximumf", "minnumf", "maxnumf":
        text = f"""// the {kind} of every two edge values
            %pair = vector.from_elements %a, %b : vector<2xf32>
            %r = vector.reduction <{kind}>, %pair : vector<2xf32> into f32"""
        yield combine(kind, "f32", [None, None], [None], text)
    text = "%r = vector.reduction <add>, %a fastmath<reassoc> : vector<8xf32> into f32"
    yield combine("add", "f32", ["8"], [None], text)
    yield Case("vector<i32> -> i32", "%r = vector.reduction <mul>, %a : vector<i32> into i32")
    text = """// a sum with no reassoc goes from the first element to the last
        %r = vector.reduction <add>, %a, %b : vector<4xf32> into f32"""
    yield Case("vector<4xf32> in -30000000..30000000, f32 in -9..9 -> f32", text)


def reduce_active(function, a, start, mask):
    return function(start, function.reduce(np.where(mask.astype(bool), a, start[:, None]), 1))


def list_masked_reductions():
    # Upstream fills the lanes that are masked off with values that are not neutral for these.
    extremes = {"minimumf": np.minimum, "maximumf": np.maximum}
    for kind, element in pair_kinds(1):
        op = f"vector.reduction <{kind}>, %a, %b : vector<3x{element}> into {element}"
        text = f"%r = vector.mask %c {{ {op} }} : vector<3xi1> -> {element}"
        case = combine(kind, element, ["3", None], [None], text, ["vector<3xi1>"])
        if kind in extremes:
            reference = partial(reduce_active, extremes[kind])
            case = replace(case, reference=reference, tolerance=EITHER_ZERO)
        yield case
    for kind, element in ("add", "f32"), ("minsi", "i16"):
        t, row = vector_of("2x3", element), vector_of("2", element)
        op = f"vector.multi_reduction <{kind}>, %a, %b [1] : {t} to {row}"
        text = f"%r = vector.mask %c {{ {op} }} : vector<2x3xi1> -> {row}"
        yield combine(kind, element, ["2x3", "2"], ["2"], text, ["vector<2x3xi1>"])


def list_multi_reductions():
    forms = [("2x3", [1], "2"), ("3x2", [0], "2"), ("2x2", [0, 1], None), ("2x1x2", [0, 2], "1")]
    for (kind, element), (shape, dims, rest) in zip(pair_kinds(2), cycle(forms)):
        types = f"{vector_of(shape, element)} to {vector_of(rest, element)}"
        text = f"%r = vector.multi_reduction <{kind}>, %a, %b {dims} : {types}"
        yield combine(kind, element, [shape, rest], [rest], text)


def list_scans():
    forms = [("3", 0, ""), ("2x2", 1, "2"), ("3x1", 0, "1")]
    for (kind, element), (shape, dim, rest), inclusive in zip(
        pair_kinds(3), cycle(forms), cycle(["true", "false"])
    ):
        options = f"{{inclusive = {inclusive}, reduction_dim = {dim} : i64}}"
        types = f"{vector_of(shape, element)}, {vector_of(rest, element)}"
        text = f"%r, %s = vector.scan <{kind}>, %a, %b {options} : {types}"
        yield combine(kind, element, [shape, rest], [shape, rest], text)


def list_outer_products():
    for kind, element in pair_kinds(1):
        types = f"vector<2x{element}>, vector<2x{element}>"
        text = f"%r = vector.outerproduct %a, %b, %c {{kind = #vector.kind<{kind}>}} : {types}"
        yield combine(kind, element, ["2", "2", "2x2"], ["2x2"], text)
    text = "%r = vector.outerproduct %a, %b : vector<3xi32>, vector<2xi32>"
    yield combine("add", "i32", ["3", "2"], ["3x2"], text)
    text = "%r = vector.outerproduct %a, %b, %c : vector<3xf32>, f32"
    yield combine("add", "f32", ["3", None, "3"], ["3"], text)
    for element, shape in zip(FLOATS, ["3", "1", "2x2", ""], strict=True):
        text = f"%r = vector.fma %a, %b, %c : {vector_of(shape, element)}"
        yield combine("add", element, [shape] * 3, [shape], text)


def spell_contraction(formula, types, kind="add"):
    """The formula is as for einsum: `ik,kj->ij`."""
    indices = formula.replace("->", ",").split(",")
    loops = sorted(set("".join(indices)))
    maps = [f"affine_map<({', '.join(loops)}) -> ({', '.join(used)})>" for used in indices]
    roles = ['"parallel"' if loop in indices[2] else '"reduction"' for loop in loops]
    options = f"indexing_maps = [{', '.join(maps)}], iterator_types = [{', '.join(roles)}]"
    options += f", kind = #vector.kind<{kind}>"
    return f"vector.contract {{{options}}} %a, %b, %c : {types[0]}, {types[1]} into {types[2]}"


def list_contractions():
    for formula, shapes, element in [
        ("k,k->", ["5", "5", None], "f32"),
        ("ik,k->i", ["2x3", "3", "2"], "f16"),
        ("ik,kj->ij", ["2x3", "3x2", "2x2"], "i32"),
        ("ki,jk->ji", ["2x3", "1x2", "1x3"], "f64"),
        ("bik,bkj->bij", ["2x1x2", "2x2x2", "2x1x2"], "bf16"),
        ("jk,kj->", ["2x3", "3x2", None], "i64"),
    ]:
        op = spell_contraction(formula, [vector_of(shape, element) for shape in shapes])
        yield combine("add", element, shapes, shapes[2:], f"// contract {formula}\n%r = {op}")

    # Upstream lowers only sums, of operands that have the accumulator's type.
    types = ["vector<2x3xi32>", "vector<3xi32>", "vector<2xi32>"]
    signature = f"{', '.join(f'{t} in -99..99' for t in types)} -> {types[2]}"
    text = f"// contract with maxsi\n%r = {spell_contraction('ik,k->i', types, 'maxsi')}"
    yield Case(signature, text, reference=lambda a, b, c: (a * b[:, None]).max(2).clip(c))
    for narrow, wide, bounds in ("i8", "i32", ""), ("f16", "f32", " in -999..999"):
        types = [f"vector<4x{narrow}>", f"vector<4x{narrow}>", wide]
        yield Case(
            f"{', '.join(t + bounds for t in types)} -> {wide}",
            f"// contract into a wider type\n%r = {spell_contraction('k,k->', types)}",
            reference=lambda a, b, c: (a * b).sum(1) + c,
            tolerance=EITHER_ZERO,
        )
    types = ["vector<2x3xi32>", "vector<3xi32>", "vector<2xi32>"]
    op = spell_contraction("ik,k->i", types)
    yield Case(
        f"{', '.join(types)}, vector<2x3xi1> -> {types[2]}",
        f"// a masked contraction\n%r = vector.mask %d {{ {op} }} : vector<2x3xi1> -> {types[2]}",
        reference=lambda a, b, c, d: (a * b[:, None] & d).sum(2) + c,
    )


FAMILIES = {
    "reductions": [
        *list_reductions(),
        *list_masked_reductions(),
        *list_multi_reductions(),
        *list_scans(),
        *list_outer_products(),
        *list_contractions(),
    ]
}

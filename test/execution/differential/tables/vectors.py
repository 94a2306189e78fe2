"""Ops of the vector dialect that move elements between registers."""

import numpy as np

from ..cases import Case
from ..formats import vector_of
from .floats import FLOATS
from .integers import INTEGERS


def unary(op, source, target, joint="to"):
    a, r = f"vector<{source}>", f"vector<{target}>"
    return Case(f"{a} -> {r}", f"%r = vector.{op} : {a} {joint} {r}")


def list_element_moves(element):
    t = vector_of("3", element)
    text = f"""// insert and extract at positions known at run time
        %r = vector.insert %b, %a[%c] : {element} into {t}
        %s = vector.extract %r[%d] : {element} from {t}"""
    yield Case(f"{t}, {element}, index in 0..2, index in 0..2 -> {t}, {element}", text)


def list_constructions():
    for shape, element in ("", "f32"), ("1", "i1"), ("5", "bf16"), ("2x3", "index"), ("16", "i8"):
        t = vector_of(shape, element)
        yield Case(f"{element} -> {t}", f"%r = vector.broadcast %a : {element} to {t}")
    yield unary("broadcast %a", "3xi16", "2x3xi16")
    yield unary("broadcast %a", "2x1xf16", "2x2x2xf16")
    yield unary("broadcast %a", "i64", "3xi64")
    for t in "vector<1xindex>", "vector<5xindex>":
        yield Case(f"-> {t}", f"%r = vector.step : {t}")
    for values, t in [
        ("[[1, -2, 3], [4, 5, -128]]", "vector<2x3xi8>"),
        ("[true, false, true]", "vector<3xi1>"),
        ("[0.1, -0.0]", "vector<2xbf16>"),
        ("7.5", "vector<f64>"),
        ("-1", "vector<5xindex>"),
    ]:
        yield Case(f"-> {t}", f"%r = arith.constant dense<{values}> : {t}")
    t = "vector<2x2xf32>"
    yield Case(f"f32, f32 -> {t}", f"%r = vector.from_elements %a, %b, %b, %a : {t}")
    yield Case(f"{t} -> f32, f32, f32, f32", f"%u, %s, %t, %r = vector.to_elements %a : {t}")
    yield Case("vector<1xi8> -> i8", "%r = vector.to_elements %a : vector<1xi8>")
    yield Case(f"{t}, {t}, i1 -> {t}", f"%r = arith.select %c, %a, %b : {t}")
    text = """// a vector that starts as poison
        %poison = ub.poison : vector<2xi32>
        %half = vector.insert %a, %poison[1] : i32 into vector<2xi32>
        %r = vector.insert %b, %half[0] : i32 into vector<2xi32>"""
    yield Case("i32, i32 -> vector<2xi32>", text)


def list_masks():
    for shape, sizes in ("", "1"), ("5", "3"), ("3", "0"), ("2x3", "1, 2"):
        t = vector_of(shape, "i1")
        yield Case(f"-> {t}", f"%r = vector.constant_mask [{sizes}] : {t}")
    for shape in "", "1", "5":
        t = vector_of(shape, "i1")
        yield Case(f"index in -2..7 -> {t}", f"%r = vector.create_mask %a : {t}")
    t = "vector<2x3xi1>"
    yield Case(f"index in -1..3, index in -1..4 -> {t}", f"%r = vector.create_mask %a, %b : {t}")


def list_parts():
    t, row = "vector<2x3xi32>", "vector<3xi32>"
    yield Case(f"{t} -> {row}", f"%r = vector.extract %a[1] : {row} from {t}")
    yield Case(f"{t}, index in 0..2 -> i32", f"%r = vector.extract %a[1, %b] : i32 from {t}")
    yield Case(f"{t}, {row} -> {t}", f"%r = vector.insert %b, %a[0] : {row} into {t}")
    yield Case(f"{t}, i32 -> {t}", f"%r = vector.insert %b, %a[1, 2] : i32 into {t}")
    text = "%r = vector.insert %b, %a[] : f32 into vector<f32>"
    yield Case("vector<f32>, f32 -> vector<f32>", text)

    # Upstream lowers a dynamic position only in the last dimension.
    def extract_row(a, b):
        return [rows[k] for rows, k in zip(a, b, strict=True)]

    def insert_element(a, b, c, d):
        a[range(len(a)), c.astype(int), d.astype(int)] = b
        return a

    text = f"%r = vector.extract %a[%b] : {row} from {t}"
    yield Case(f"{t}, index in 0..1 -> {row}", text, reference=extract_row)
    text = f"%r = vector.insert %b, %a[%c, %d] : i32 into {t}"
    yield Case(f"{t}, i32, index in 0..1, index in 0..2 -> {t}", text, reference=insert_element)

    for source, target, offsets, sizes in [
        ("8xf16", "3xf16", [4], [3]),
        ("3x3xi8", "2x1xi8", [1, 2], [2, 1]),
        ("3x2xi64", "1x2xi64", [2], [1]),
    ]:
        slice = f"{{offsets = {offsets}, sizes = {sizes}, strides = {[1] * len(sizes)}}}"
        yield unary(f"extract_strided_slice %a {slice}", source, target)
    for source, target, offsets in [
        ("2xf32", "5xf32", [2]),
        ("2xi16", "2x3xi16", [1, 1]),
        ("2x1xi1", "3x2xi1", [1, 0]),
    ]:
        a, r = f"vector<{source}>", f"vector<{target}>"
        slice = f"{{offsets = {offsets}, strides = {[1] * source.count('x')}}}"
        text = f"%r = vector.insert_strided_slice %a, %b {slice} : {a} into {r}"
        yield Case(f"{a}, {r} -> {r}", text)


def list_rearrangements():
    for first, second, mask, target in [
        ("3xf32", "3xf32", [5, 0, 2, 2, 3], "5xf32"),
        ("2xi8", "5xi8", [6, 1, 2], "3xi8"),
        ("1x2xi64", "2x2xi64", [2, 0], "2x2xi64"),
        ("4xi1", "4xi1", [7], "1xi1"),
    ]:
        a, b, r = (f"vector<{shape}>" for shape in (first, second, target))
        yield Case(f"{a}, {b} -> {r}", f"%r = vector.shuffle %a, %b {mask} : {a}, {b}")
    # Upstream crashes on this one.
    t = "vector<i16>"
    text = f"%r = vector.shuffle %a, %b [1, 0, 1] : {t}, {t}"
    yield Case(f"{t}, {t} -> vector<3xi16>", text, reference=lambda a, b: np.stack([b, a, b], 1))
    t = "vector<2xi32>"
    text = f"""// a shuffle with an element of poison
        %mixed = vector.shuffle %a, %b [3, -1, 0] : {t}, {t}
        %r = vector.extract %mixed[2] : i32 from vector<3xi32>"""
    yield Case(f"{t}, {t} -> i32", text)

    for source, target in ("3xf16", "6xf16"), ("2x1xi32", "2x2xi32"), ("i8", "2xi8"):
        a, r = f"vector<{source}>", f"vector<{target}>"
        yield Case(f"{a}, {a} -> {r}", f"%r = vector.interleave %a, %b : {a} -> {r}")
    for source, target in ("6xi16", "3xi16"), ("2x2xf64", "2x1xf64"):
        a, r = f"vector<{source}>", f"vector<{target}>"
        yield Case(f"{a} -> {r}, {r}", f"%r, %s = vector.deinterleave %a : {a} -> {r}")

    yield unary("transpose %a, [1, 0]", "2x3xf32", "3x2xf32")
    yield unary("transpose %a, [2, 0, 1]", "2x2x3xi8", "3x2x2xi8")
    for shapes in ("2x3xi32", "3x2xi32"), ("6xbf16", "1x2x3xbf16"), ("1x1xi1", "i1"):
        yield unary("shape_cast %a", *shapes)
    for shapes in [
        ("1xi64", "8xi8"),
        ("6xi16", "3xi32"),
        ("2x2xi32", "2x1xi64"),
        ("1xi32", "2xf16"),
        ("2xbf16", "1xi32"),
        ("2xi32", "1xf64"),
        ("f32", "i32"),
        ("8xi1", "1xi8"),
        ("1xi8", "8xi1"),
    ]:
        yield unary("bitcast %a", *shapes)


FAMILIES = {
    "vectors": [
        *(case for element in INTEGERS + FLOATS for case in list_element_moves(element)),
        *list_constructions(),
        *list_masks(),
        *list_parts(),
        *list_rearrangements(),
    ]
}

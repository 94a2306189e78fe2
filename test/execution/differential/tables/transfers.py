"""Ops that move vectors between registers and memory."""

import numpy as np

from ..cases import Case
from ..formats import vector_of
from .floats import FLOATS
from .integers import INTEGERS

STRIDED = "memref<4xi32, strided<[2], offset: 1>>"


def list_loads_and_stores():
    lengths = ["8", "3", "4", "2", "1", "5", "4", "3", "2"]
    for element, length in zip(INTEGERS[1:] + FLOATS, lengths, strict=True):
        m, t = f"memref<11x{element}>", vector_of(length, element)
        text = f"%r = vector.load %a[%c] : {m}, {t}\nvector.store %b, %a[%d] : {m}, {t}"
        yield Case(f"{m}, {t}, index in 0..3, index in 0..3 -> {t}", text)

    # Upstream cannot lower an access of several dimensions.
    def swap_tiles(a, b, c, d):
        old = b.copy()
        for k, (x, y) in enumerate(zip(c, d, strict=True)):
            old[k] = a[k, x : x + 2, y : y + 3]
            a[k, y : y + 2, x : x + 3] = b[k]
        return old

    m = "memref<3x4xi16>"
    for t, reference in ("vector<2x3xi16>", swap_tiles), ("vector<i16>", None):
        text = f"%r = vector.load %a[%c, %d] : {m}, {t}\nvector.store %b, %a[%d, %c] : {m}, {t}"
        yield Case(f"{m}, {t}, index in 0..1, index in 0..1 -> {t}", text, reference=reference)
    m, t = "memref<20xf32>", "vector<4xf32>"
    for options in "{alignment = 16}", "{alignment = 64, nontemporal = true}":
        text = f"""%r = vector.load %a[`16`] {options} : {m}, {t}
            vector.store %b, %a[`0`] {options} : {m}, {t}"""
        yield Case(f"{m}, {t} -> {t}", text)
    text = f"""%r = affine.vector_load %a[%i mod 3 + 2] : {m}, {t}
        affine.vector_store %b, %a[%i mod 5 * 2] : {m}, {t}"""
    yield Case(f"{m}, {t} -> {t}", text)

    # Upstream packs a vector of i1 into bits, though the memref has a byte for each.
    def swap(a, b):
        old = a[:, 1:4].copy()
        a[:, 1:4] = b
        return old

    m, t = "memref<5xi1>", "vector<3xi1>"
    text = f"%r = vector.load %a[`1`] : {m}, {t}\nvector.store %b, %a[`1`] : {m}, {t}"
    yield Case(f"{m}, {t} -> {t}", text, reference=swap)

    for space in "private", "workgroup":
        op, rows, row = ("alloca", 1, "`0`") if space == "private" else ("alloc", 64, "%thread")
        m, t = f"memref<{rows}x6xi16, #gpu.address_space<{space}>>", "vector<3xi16>"
        text = f"""// vectors in {space} memory
            %m = memref.{op}() : {m}
            vector.store %a, %m[{row}, `0`] : {m}, {t}
            vector.transfer_write %b, %m[{row}, `3`] : {t}, {m}
            %r = vector.load %m[{row}, %c] : {m}, {t}
            %s = vector.transfer_read %m[{row}, %d], `-1 : i16` : {m}, {t}"""
        yield Case(f"{t}, {t}, index in 0..3, index in 0..5 -> {t}, {t}", text)


def list_masked_accesses():
    for element, length, options in [
        ("f32", "4", "{alignment = 16}"),
        ("i8", "5", ""),
        ("i64", "1", ""),
        ("bf16", "3", ""),
    ]:
        m, t, mask = f"memref<8x{element}>", vector_of(length, element), vector_of(length, "i1")
        operands = f"{m}, {t}, {mask}, index in 0..{0 if options else 3}"
        for op in "maskedload", "expandload":
            text = f"%r = vector.{op} %a[%d], %c, %b {options} : {m}, {mask}, {t} into {t}"
            yield Case(f"{operands} -> {t}", text)
        for op in "maskedstore", "compressstore":
            yield Case(f"{operands} ->", f"vector.{op} %a[%d], %c, %b {options} : {m}, {mask}, {t}")


def list_gathers_and_scatters():
    for element, shape, index, options in [
        ("f32", "4", "i32", "{alignment = 4}"),
        ("i8", "3", "index", ""),
        ("f64", "2", "i8", ""),
    ]:
        m = f"memref<2x8x{element}>"
        t, mask, indices = (vector_of(shape, each) for each in (element, "i1", index))
        types = f"{m}, {indices}, {mask}, {t}"
        text = f"%r = vector.gather %a[`1`, `2`][%d], %c, %b {options} : {types} into {t}"
        yield Case(f"{m}, {t}, {mask}, {indices} in 0..5 -> {t}", text)
        # No two lanes write to one place, since MLIR does not say which would win.
        spread = list(range(0, 2 * int(shape), 2))[::-1]
        text = f"""%places = arith.addi %d, `dense<{spread}> : {indices}` : {indices}
            vector.scatter %a[`1`, `0`][%places], %c, %b {options} : {types}"""
        yield Case(f"{m}, {t}, {mask}, {indices} in 0..1 ->", text)
    m, t, mask = "memref<8xi16>", "vector<2x2xi16>", "vector<2x2xi1>"
    text = f"%r = vector.gather %a[`1`][%d], %c, %b : {m}, vector<2x2xi32>, {mask}, {t} into {t}"
    yield Case(f"{m}, {t}, {mask}, vector<2x2xi32> in 0..6 -> {t}", text)
    t, mask = "vector<2xi32>", "vector<2xi1>"
    text = f"""// a lane that is masked off may point anywhere
        %places = arith.select %c, `dense<1> : {t}`, `dense<2000000000> : {t}` : {mask}, {t}
        %r = vector.gather %a[`0`][%places], %c, %b : memref<2xi32>, {t}, {mask}, {t} into {t}"""
    yield Case(f"memref<2xi32>, {t}, {mask} -> {t}", text)


def list_transfers():
    """The start of a transfer is in the memref, and its end too where it says `in_bounds`."""
    for element, shape, results, in_bounds, mask_shape in [
        ("f32", "4", "y", [False], None),
        ("i8", "2", "y", [True], None),
        ("i16", "3", "x", [False], None),
        ("i32", "2x3", "x, y", [False, False], None),
        ("f16", "3x2", "y, x", [False, False], None),
        ("f64", "1x2", "x, y", [True, False], None),
        ("index", "", "", [], None),
        ("i32", "2x2", "0, y", [True, False], None),
        ("bf16", "2x2", "x, 0", [False, True], None),
        ("i64", "3", "0", [True], None),
        ("f32", "3", "y", [False], "3"),
        ("i16", "2x3", "x, y", [False, False], "2x3"),
        ("i32", "3x2", "y, x", [False, False], "2x3"),
    ]:
        m, t = f"memref<3x4x{element}>", vector_of(shape, element)
        options = f"permutation_map = affine_map<(x, y) -> ({results})>"
        options = f"{{in_bounds = {str(in_bounds).lower()}, {options}}}"
        places, mask = "index in 0..2, index in 0..2", ""
        if mask_shape:
            places, mask = f"{places}, vector<{mask_shape}xi1>", ", %e"
        text = f"%r = vector.transfer_read %a[%c, %d], %b{mask} {options} : {m}, {t}"
        yield Case(f"{m}, {element}, {places} -> {t}", text)
        if "0" not in results:
            text = f"vector.transfer_write %b, %a[%c, %d]{mask} {options} : {t}, {m}"
            yield Case(f"{m}, {t}, {places} ->", text)


def list_transfers_in_context():
    m, t, mask = "memref<8xi32>", "vector<3xi32>", "vector<3xi1>"
    text = f"""// transfers inside vector.mask
        %r = vector.mask %c {{ vector.transfer_read %a[%d], `7 : i32` : {m}, {t} }} : {mask} -> {t}
        vector.mask %c {{ vector.transfer_write %b, %a[%d] : {t}, {m} }} : {mask}"""
    yield Case(f"{m}, {t}, {mask}, index in 0..7 -> {t}", text)
    text = f"""// a gather inside vector.mask, and a vector.mask that fills the other lanes
        %some = vector.mask %c {{
          vector.gather %a[`0`][%d], `dense<true> : {mask}`, %b : {m}, {t}, {mask}, {t} into {t}
        }} : {mask} -> {t}
        %r = vector.mask %c, %b {{ vector.yield %some : {t} }} : {mask} -> {t}"""
    yield Case(
        f"{m}, {t}, {mask}, {t} in 0..7 -> {t}",
        text,
        reference=lambda a, b, c, d: np.where(c, np.take_along_axis(a, d.astype(int), 1), b),
    )
    text = f"""// transfers on a view with a stride
        %odd = memref.subview %a[1] [4] [2] : {m} to {STRIDED}
        %r = vector.transfer_read %odd[%c], `7 : i32` : {STRIDED}, {t}
        vector.transfer_write %b, %odd[%d] : {t}, {STRIDED}"""
    yield Case(f"{m}, {t}, index in 0..3, index in 0..3 -> {t}", text)
    view = "memref<?xi32, strided<[1]>>"
    text = f"""// transfers stop at a size that is known at run time
        %head = memref.subview %a[0] [%c] [1] : {m} to {view}
        %r = vector.transfer_read %head[`0`], `7 : i32` : {view}, {t}
        vector.transfer_write %b, %head[`0`] : {t}, {view}"""
    yield Case(f"{m}, {t}, index in 1..4 -> {t}", text)


FAMILIES = {
    "transfers": [
        *list_loads_and_stores(),
        *list_masked_accesses(),
        *list_gathers_and_scatters(),
        *list_transfers(),
        *list_transfers_in_context(),
    ]
}

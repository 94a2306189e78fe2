"""The memref dialect: accesses, allocations and views."""

from dataclasses import replace

import numpy as np

from ..cases import BLOCK, THREADS, Case
from .complexes import COMPLEXES
from .floats import FLOATS
from .integers import INTEGERS

GLOBAL, WORKGROUP, PRIVATE = (
    f"#gpu.address_space<{space}>" for space in ("global", "workgroup", "private")
)
LINE = "memref<?xi32, strided<[?], offset: ?>>"
PLANE = "memref<?x?xi32, strided<[?, ?], offset: ?>>"
EVERY = np.arange(THREADS)


def list_accesses(t):
    m = f"memref<2x3x{t}>"
    text = f"%r = memref.load %a[%c, %d] : {m}\nmemref.store %b, %a[`1`, %d] : {m}"
    yield Case(f"{m}, {t}, index in 0..1, index in 0..2 -> {t}", text)
    for op, m, row in [
        ("alloca", f"memref<1x2x{t}>", "`0`"),
        ("alloc", f"memref<{BLOCK}x2x{t}, {WORKGROUP}>", "%thread"),
    ]:
        text = f"""// the memory of memref.{op}
            %m = memref.{op}() : {m}
            memref.store %a, %m[{row}, `0`] : {m}
            memref.store %b, %m[{row}, `1`] : {m}
            %r = memref.load %m[{row}, %c] : {m}"""
        yield Case(f"{t}, {t}, index in 0..1 -> {t}", text)


def list_alignments(alignment):
    options, m = f"{{alignment = {alignment}}}", "memref<20xi32>"
    text = f"""// accesses with an alignment of {alignment}
        %m = memref.assume_alignment %a, {alignment} : {m}
        %r = memref.load %m[`16`] {options} : {m}
        memref.store %b, %m[`0`] {options} : {m}"""
    yield Case(f"{m}, i32 -> i32", text)
    for op, m, row in [
        ("alloca", "memref<1x3xi8>", "`0`"),
        ("alloca", f"memref<1x3xi8, {PRIVATE}>", "`0`"),
        ("alloc", f"memref<{BLOCK + 1}x3xi8, {WORKGROUP}>", "%thread"),
    ]:
        text = f"""// {m} from memref.{op}, with an alignment of {alignment}
            %before = memref.{op}() : {m}
            %m = memref.{op}() {options} : {m}
            memref.store %a, %before[{row}, %b] : {m}
            memref.store %a, %m[{row}, %b] : {m}
            %r = memref.load %before[{row}, %b] : {m}
            %s = memref.load %m[{row}, %b] : {m}"""
        yield Case("i8, index in 0..2 -> i8, i8", text)
        # The divisor is an operand, so that no compiler can fold the remainder.
        text += f"""
            %address = memref.extract_aligned_pointer_as_index %m : {m} -> index
            %t = arith.remui %address, %c : index"""
        signature = f"i8, index in 0..2, index in {alignment}..{alignment} -> i8, i8, index"
        yield Case(signature, text, apis="NotVulkan")


def list_allocations():
    m = f"memref<{BLOCK}xi32, {WORKGROUP}>"
    text = f"""// threads trade values across a barrier
        %m = memref.alloc() : {m}
        memref.store %a, %m[%thread] : {m}
        gpu.barrier
        %other = arith.subi `{BLOCK - 1}`, %thread : index
        %r = memref.load %m[%other] : {m}
        gpu.barrier
        memref.dealloc %m : {m}"""
    yield Case("i32 -> i32", text, reference=lambda a: a.reshape(-1, BLOCK)[:, ::-1].ravel())
    text = """// a scope gives what it loaded from its own memory
        %r = memref.alloca_scope -> i32 {
          %m = memref.alloca() : memref<3xi32>
          memref.copy %a, %m : memref<3xi32> to memref<3xi32>
          %v = memref.load %m[%b] : memref<3xi32>
          memref.alloca_scope.return %v : i32
        }"""
    yield Case("memref<3xi32>, index in 0..2 -> i32", text)
    text = """// an alloca of rank 0
        %m = memref.alloca() : memref<f32>
        memref.store %a, %m[] : memref<f32>
        %r = memref.load %m[] : memref<f32>"""
    yield Case("f32 -> f32", text)
    for t, values in [
        ("i16", "[[1, -2], [300, 4]]"),
        ("f64", "0.1"),
        ("i1", "[[true, false], [false, true]]"),
        ("bf16", "[[1.5, -0.0], [0.1, 3.0]]"),
    ]:
        m = f"memref<2x2x{t}>"
        text = f"%m = memref.get_global @table : {m}\n%r = memref.load %m[%a, %b] : {m}"
        table = f'memref.global "private" constant @table : {m} = dense<{values}>'
        yield Case(f"index in 0..1, index in 0..1 -> {t}", text, helpers=table)


def list_hints():
    m = "memref<4xi32>"
    text = f"""// nontemporal accesses and prefetches
        memref.prefetch %a[%c], write, locality<1>, data : {m}
        affine.prefetch %a[%i mod 4], write, locality<3>, data : {m}
        %r = memref.load %a[%c] {{nontemporal = true}} : {m}
        memref.store %b, %a[%c] {{nontemporal = true}} : {m}"""
    yield Case(f"{m}, i32, index in 0..3 -> i32", text)
    text = f"""// distinct objects
        %first, %second = memref.distinct_objects %a, %b : {m}, {m}
        memref.store `1 : i32`, %first[%c] : {m}
        memref.store `2 : i32`, %second[%c] : {m}
        %r = memref.load %first[`1`] : {m}"""
    yield Case(f"{m}, {m}, index in 0..3 -> i32", text)


def through_view(name, source, bounds, text, view, **options):
    """Loads and stores the last element of the view `%m`."""
    rank = view.split("i32")[0].count("x")
    for k in range(rank):
        text += f"""
            %size{k} = memref.dim %m, `{k}` : {view}
            %last{k} = arith.subi %size{k}, `1` : index"""
    place = f"%m[{', '.join(f'%last{k}' for k in range(rank))}] : {view}"
    text = f"// {name}\n{text}\n%r = memref.load {place}\nmemref.store `-1 : i32`, {place}"
    operands = [f"memref<{source}xi32>", *(f"index in {low}..{high}" for low, high in bounds)]
    return Case(f"{', '.join(operands)} -> i32", text, **options)


def list_views():
    m, flat = "memref<4x6xi32>", "memref<24xi32>"
    window = f"memref.subview %a[1, %d] [%b, %c] [`1`, %d] : {m} to {PLANE}"
    sizes = [(1, 3), (1, 2), (1, 2)]
    yield through_view("a dynamic subview", "4x6", sizes, f"%m = {window}", PLANE)
    text = f"%w = {window}\n%m = memref.subview %w[0, 0] [%b, 1] [1, 1] : {PLANE} to {LINE}"
    yield through_view("a subview that drops a dimension", "4x6", sizes, text, LINE)
    text = f"%w = {window}\n%m = memref.transpose %w (x, y) -> (y, x) : {PLANE} to {PLANE}"
    yield through_view("a transposed subview", "4x6", sizes, text, PLANE)
    for name, view, text in [
        (
            "a static subview",
            "memref<2x2xi32, strided<[12, 3], offset: 7>>",
            "[1, 1] [2, 2] [2, 3]",
        ),
        ("a subview of rank 0", "memref<i32, strided<[], offset: 15>>", "[2, 3] [1, 1] [1, 1]"),
    ]:
        yield through_view(name, "4x6", [], f"%m = memref.subview %a{text} : {m} to {view}", view)
    view = "memref<?x?xi32, strided<[?, 7], offset: ?>>"
    text = f"""%m = memref.reinterpret_cast %a to offset: [%d], sizes: [%b, %c], strides: [%d, 7]
        : {flat} to {view}"""
    yield through_view("a reinterpreted memref", "24", sizes, text, view)
    view = "memref<?xi32, strided<[?], offset: 20>>"
    text = f"""%m = memref.reinterpret_cast %a to offset: [20], sizes: [%b], strides: [%c]
        : {flat} to {view}"""
    yield through_view("strides of zero and less", "24", [(1, 4), (-3, 0)], text, view)
    yield through_view("a cast", "4x6", [], f"%m = memref.cast %a : {m} to {PLANE}", PLANE)
    view = f"memref<4x6xi32, {GLOBAL}>"
    text = f"%m = memref.memory_space_cast %a : {m} to {view}"
    yield through_view("a cast to global memory", "4x6", [], text, view)

    # Upstream crashes on a group with two dynamic sizes.
    def take_last_pair(a, b, c):
        place = EVERY, (2 * b * c - 1).astype(int)
        old, a[place] = a[place], -1
        return old

    view = "memref<?x?x2xi32>"
    text = f"""%area = arith.muli %b, %c : index
        %size = arith.muli %area, `2` : index
        %w = memref.reinterpret_cast %a to offset: [0], sizes: [%size], strides: [1]
            : {flat} to memref<?xi32>
        %m = memref.expand_shape %w [[0, 1, 2]] output_shape [%b, %c, 2]
            : memref<?xi32> into {view}"""
    name = "a memref expanded to dynamic sizes"
    yield through_view(name, "24", [(1, 3), (1, 4)], text, view, reference=take_last_pair)
    view = "memref<2x2x1x6xi32>"
    text = (
        f"%m = memref.expand_shape %a [[0, 1], [2, 3]] output_shape [2, 2, 1, 6] : {m} into {view}"
    )
    yield through_view("an expanded memref", "4x6", [], text, view)
    text = f"%m = memref.collapse_shape %a [[0, 1]] : {m} into {flat}"
    yield through_view("a collapsed memref", "4x6", [], text, flat)

    # Upstream takes the stride of a group's last dimension, even if its size is 1.
    def take_last(a, rows, columns):
        place = EVERY, rows.astype(int) - 1, columns.astype(int) - 1
        old, a[place] = a[place], -1
        return old

    for name, bounds in ("column", [(1, 4), (1, 1)]), ("row", [(1, 1), (1, 6)]):
        text = f"""%all = memref.cast %a : {m} to {PLANE}
            %w = memref.subview %all[0, 0] [%b, %c] [1, 1] : {PLANE} to {PLANE}
            %m = memref.collapse_shape %w [[0, 1]] : {PLANE} into {LINE}"""
        name = f"a collapsed {name}, whose other size is 1 at run time"
        yield through_view(name, "4x6", bounds, text, LINE, reference=take_last)

    text = f"""// the metadata of a view
        %w = {window}
        %base, %r, %s, %t, %u, %v = memref.extract_strided_metadata %w
            : {PLANE} -> memref<i32>, index, index, index, index, index
        %first = memref.load %base[] : memref<i32>
        memref.store %first, %a[`3`, `5`] : {m}"""
    bounded = f"{m}, index in 1..3, index in 1..2, index in 1..2"
    yield Case(f"{bounded} -> index, index, index, index, index", text)
    text = f"""// the rank of a view, and a size that is chosen at run time
        %w = {window}
        %r = memref.rank %w : {PLANE}
        %s = memref.dim %w, %e : {PLANE}"""
    yield Case(f"{bounded}, index in 0..1 -> index, index", text)
    text = """// bytes as other types
        %shift = arith.muli %b, `4` : index
        %m = memref.view %a[%shift][%c] : memref<32xi8> to memref<2x?xi16>
        %r = memref.load %m[`1`, `0`] : memref<2x?xi16>
        memref.store %r, %m[`0`, `0`] : memref<2x?xi16>"""
    yield Case("memref<32xi8>, index in 0..3, index in 1..4 -> i16", text)
    text = f"""// a copy between views with strides
        %from = {window}
        %to = memref.subview %e[%d, 0] [%b, %c] [`1`, %d] : memref<5x3xi32> to {PLANE}
        memref.copy %from, %to : {PLANE} to {PLANE}"""
    yield Case(f"{bounded}, memref<5x3xi32> ->", text)
    for m in "memref<3xi8>", "memref<f64>", "memref<2x2xcomplex<f32>>":
        yield Case(f"{m}, {m} ->", f"memref.copy %a, %b : {m} to {m}")


FAMILIES = {
    "memrefs": [
        *(case for t in INTEGERS + FLOATS + COMPLEXES for case in list_accesses(t)),
        *list_alignments(16),
        *list_alignments(64),
        *list_allocations(),
        *list_hints(),
        *list_views(),
    ],
    "i128-memrefs": [replace(case, apis="PTX") for case in list_accesses("i128")],
}

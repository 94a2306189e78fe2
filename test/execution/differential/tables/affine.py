"""The affine dialect. Its vector accesses and its prefetch stand with their kin."""

from ..cases import Case
from .control import fold_rounds

SIGNED = "index in -50..50"


def list_expressions():
    for expression in "x floordiv 7", "x ceildiv 4", "x mod 5", "x * -3 + y - 1", "x floordiv y":
        text = f"%r = affine.apply affine_map<(x)[y] -> ({expression})>(%a)[%b]"
        yield Case(f"{SIGNED}, index in 1..9 -> index", text)
    for op in "min", "max":
        text = f"%r = affine.{op} affine_map<(x)[y] -> (x, y * 2, 7)>(%a)[%b]"
        yield Case(f"{SIGNED}, {SIGNED} -> index", text)
    for basis in "(4, 3, 5)", "(%b, 5)":
        text = f"%r, %s, %t = affine.delinearize_index %a into {basis} : index, index, index"
        yield Case("index in 0..59, index in 1..4 -> index, index, index", text)
    for flag, basis in ("", "(3, %d)"), ("disjoint", "(4, 3, 5)"):
        text = f"%r = affine.linearize_index {flag} [%a, %b, %c] by {basis} : index"
        yield Case("index in 0..3, index in 0..2, index in 0..4, index in 5..9 -> index", text)


def list_regions():
    header = "affine.for %k = max affine_map<(x) -> (x, -4)>(%a)"
    header += " to min affine_map<(x) -> (x, 9)>(%b) step 3"
    yield fold_rounds("affine.for", "index in -9..9, index in -9..12", header, "index")
    text = """// affine.if
        %r = affine.if affine_set<(x)[y] : (x - y >= 0, x mod 2 == 0)>(%a)[%b] -> index {
          affine.yield %a : index
        } else {
          affine.yield %b : index
        }"""
    yield Case(f"{SIGNED}, {SIGNED} -> index", text)
    m = "memref<4x6xi32>"
    text = f"""// affine.parallel with accesses
        affine.parallel (%x, %y) = (0, 1) to (min(symbol(%b), 3), 6) step (1, 2) {{
          %v = affine.load %a[%x + 1, %y] : {m}
          affine.store %v, %a[%x, %y - 1] : {m}
        }}"""
    yield Case(f"{m}, index in 0..4 ->", text)
    text = f"""// affine.parallel with reductions
        %r, %s = affine.parallel (%x) = (0) to (symbol(%b)) reduce ("addi", "muli") -> (i32, i32) {{
          %v = affine.load %a[%x, 2] : {m}
          affine.yield %v, %v : i32, i32
        }}"""
    yield Case(f"{m}, index in 0..4 -> i32, i32", text)


FAMILIES = {"affine": [*list_expressions(), *list_regions()]}

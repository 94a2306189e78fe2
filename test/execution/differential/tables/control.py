"""Structured control flow, branches and calls, and the values that they carry."""

from ..cases import Case

CARRIED = ["i1", "i7", "i8", "index", "bf16", "f64", "complex<f32>"]
CARRIED += ["vector<f32>", "vector<1xi64>", "vector<3xi1>", "vector<5xf16>", "vector<2x3xi8>"]


def list_structured_carriers(t):
    """Each swaps two values, some number of times."""
    pair, swap = f"{t}, {t}", f"scf.yield %y, %x : {t}, {t}"
    text = f"""// scf.for carries values
        %r, %s = scf.for %k = `0` to %c step `1` iter_args(%x = %a, %y = %b) -> ({pair}) {{
          {swap}
        }}"""
    yield Case(f"{pair}, index in 0..3 -> {pair}", text)
    text = f"""// scf.while and scf.if carry values
        %r, %other, %end = scf.while (%x = %a, %y = %b, %k = %c)
            : ({pair}, i32) -> ({pair}, i32) {{
          %goes_on = arith.cmpi sgt, %k, `0 : i32` : i32
          scf.condition(%goes_on) %y, %x, %k : {pair}, i32
        }} do {{
        ^body(%p: {t}, %q: {t}, %left: i32):
          %is_odd = arith.trunci %left : i32 to i1
          %chosen = scf.if %is_odd -> {t} {{ scf.yield %p : {t} }} else {{ scf.yield %a : {t} }}
          %next = arith.subi %left, `1 : i32` : i32
          scf.yield %chosen, %q, %next : {pair}, i32
        }}"""
    yield Case(f"{pair}, i32 in 0..4 -> {t}", text)


def list_calls(t):
    for attribute in "", "attributes {no_inline}":
        helper = f"""func.func private @pick(%x: {t}, %y: {t}, %first: i1) -> {t} {attribute} {{
              %z = arith.select %first, %x, %y : {t}
              return %z : {t}
            }}"""
        text = f"// a helper {attribute}\n%r = func.call @pick(%a, %b, %c) : ({t}, {t}, i1) -> {t}"
        yield Case(f"{t}, {t}, i1 -> {t}", text, helpers=helper)


def fold_rounds(name, signature, header, t="i32"):
    """The result depends on every value of `%k`, and on their order."""
    cast = "arith.index_cast %k : index to i64" if t == "index" else f"arith.extsi %k : {t} to i64"
    text = f"""// {name}
        %r = {header} iter_args(%hash = `1 : i64`) -> (i64) {f": {t}" * (t != "index")} {{
          %wide = {cast}
          %scaled = arith.muli %hash, `1009 : i64` : i64
          %next = arith.addi %scaled, %wide : i64
          {header.split(".")[0]}.yield %next : i64
        }}"""
    return Case(f"{signature} -> i64", text)


def list_loops():
    for t in "index", "i8", "i32":
        signature = f"{t} in -9..9, {t} in -9..9, {t} in 1..4"
        yield fold_rounds("a signed loop", signature, "scf.for %k = %a to %b step %c", t)
    header = "scf.for unsigned %k = %a to %b step %c"
    for t, top in ("i8", 2**7), ("i32", 2**31):
        signature = f"{t} in {top - 9}..{top + 2}, {t} in {top - 3}..{top + 9}, {t} in 1..4"
        yield fold_rounds("an unsigned loop across the sign bit", signature, header, t)

    m = "memref<4x6xi32>"
    bump = f"""%v = memref.load %a[%x, %y] : {m}
        %more = arith.addi %v, `1 : i32` : i32
        memref.store %more, %a[%x, %y] : {m}"""
    for header in [
        "scf.parallel (%x, %y) = (`1`, `0`) to (%b, `6`) step (`1`, %c)",
        "scf.forall (%x, %y) = (1, 0) to (%b, 6) step (2, %c)",
        "scf.forall (%x, %y) in (%b, 2)",
    ]:
        yield Case(f"{m}, index in 0..4, index in 1..3 ->", f"// {header}\n{header} {{\n{bump}\n}}")
    text = f"""// scf.parallel with reductions
        %r, %s = scf.parallel (%x, %y) = (`0`, `1`) to (%b, `6`) step (`1`, `2`)
            init (`5 : i32`, `0 : i32`) -> (i32, i32) {{
          %v = memref.load %a[%x, %y] : {m}
          scf.reduce(%v, %v : i32, i32) {{
          ^sum(%p: i32, %q: i32):
            %sum = arith.addi %p, %q : i32
            scf.reduce.return %sum : i32
          }}, {{
          ^max(%p: i32, %q: i32):
            %max = arith.maxui %p, %q : i32
            scf.reduce.return %max : i32
          }}
        }}"""
    yield Case(f"{m}, index in 0..4 -> i32, i32", text)


def list_choices():
    text = """// scf.index_switch
        %r = scf.index_switch %a -> i32
        case -2 { scf.yield `10 : i32` : i32 }
        case 0 { scf.yield %b : i32 }
        case 3 { scf.yield `30 : i32` : i32 }
        default { scf.yield `-1 : i32` : i32 }"""
    yield Case("index in -3..4, i32 -> i32", text)
    # Upstream compares only the low 32 bits.
    text = """// scf.index_switch on all 64 bits
        %r = scf.index_switch %a -> i32
        case 0 { scf.yield `10 : i32` : i32 }
        case 4294967296 { scf.yield `20 : i32` : i32 }
        default { scf.yield `30 : i32` : i32 }"""
    yield Case("index -> i32", text, reference=lambda a: 30 - 20 * (a == 0) - 10 * (a == 2**32))
    m = "memref<2xi32>"
    text = f"""// scf.if and arith.select choose a memref
        %m = scf.if %c -> {m} {{ scf.yield %a : {m} }} else {{ scf.yield %b : {m} }}
        %n = arith.select %d, %a, %b : {m}
        memref.store `1 : i32`, %m[`1`] : {m}
        %r = memref.load %n[`1`] : {m}"""
    yield Case(f"{m}, {m}, i1, i1 -> i32", text)
    text = """// poison that is not chosen
        %poison = ub.poison : i32
        %v = arith.select %b, %a, %poison : i32
        %r = arith.select %b, %v, `7 : i32` : i32"""
    yield Case("i32, i1 -> i32", text)


def list_branches():
    for t in "i1", "bf16", "complex<f64>", "vector<3xi16>":
        text = f"""// a loop of branches carries values
            cf.br ^head(%a, %b, %c : {t}, {t}, i32)
            ^head(%r: {t}, %s: {t}, %k: i32):
            %goes_on = arith.cmpi sgt, %k, `0 : i32` : i32
            %next = arith.subi %k, `1 : i32` : i32
            cf.cond_br %goes_on weights([90, 10]), ^head(%s, %r, %next : {t}, {t}, i32), ^end
            ^end:"""
        yield Case(f"{t}, {t}, i32 in 0..3 -> {t}, {t}", text)
    for t, far in ("i8", -128), ("i32", 65536), ("i64", 2**32):
        text = f"""// cf.switch
            cf.switch %a : {t}, [
              default: ^end(`0 : i32` : i32),
              -1: ^end(%b : i32),
              1: ^twice(%b, `3 : i32` : i32, i32),
              {far}: ^twice(`4 : i32`, `5 : i32` : i32, i32)
            ]
            ^twice(%x: i32, %y: i32):
            %product = arith.muli %x, %y : i32
            cf.br ^end(%product : i32)
            ^end(%r: i32):"""
        yield Case(f"{t}, i32 -> i32", text)
    for attribute in "", "no_inline":
        text = f"""// scf.execute_region {attribute} with two exits, in a loop
            %r = scf.for %k = `0` to `2` step `1` iter_args(%x = %a) -> i32 {{
              %y = scf.execute_region -> i32 {attribute} {{
                %is_odd = arith.trunci %x : i32 to i1
                cf.cond_br %is_odd, ^odd, ^even
              ^odd:
                %more = arith.addi %x, `7 : i32` : i32
                scf.yield %more : i32
              ^even:
                %half = arith.shrsi %x, `1 : i32` : i32
                scf.yield %half : i32
              }}
              scf.yield %y : i32
            }}"""
        yield Case("i32 -> i32", text)
    for dialect in "ub", "llvm":
        text = f"""// an assertion that holds, and {dialect}.unreachable that is not reached
            %is_small = arith.cmpi ult, %a, `10 : i32` : i32
            cf.assert %is_small, "too large"
            cf.cond_br %is_small, ^end, ^never
            ^never:
            {dialect}.unreachable
            ^end:
            %r = arith.muli %a, %a : i32"""
        yield Case("i32 in 0..9 -> i32", text)
    helper = """func.func private @both(%x: i16, %y: f32) -> (f32, i16) {
          return %y, %x : f32, i16
        }"""
    text = "%r, %s = func.call @both(%a, %b) {no_inline} : (i16, f32) -> (f32, i16)"
    yield Case("i16, f32 -> f32, i16", text, helpers=helper)


FAMILIES = {
    "control": [
        *(case for t in CARRIED for case in (*list_structured_carriers(t), *list_calls(t))),
        *list_loops(),
        *list_choices(),
    ],
    "branches": list(list_branches()),
}

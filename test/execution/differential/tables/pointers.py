"""The pointer ops of the dialects llvm and ptr."""

from ..cases import Case
from .floats import FLOATS
from .integers import PREDICATES
from .memrefs import EVERY

P = "!llvm.ptr<1>"
SPACE = "#ptr.generic_space"
POINTER = f"!ptr.ptr<{SPACE}>"


def with_pointer(name, memref, signature, text, **options):
    """`%p` points to the memref `%a`, and `%n` is its address."""
    text = f"""// {name}
        %address = memref.extract_aligned_pointer_as_index %a : {memref} -> index
        %n = arith.index_cast %address : index to i64
        %p = llvm.inttoptr %n : i64 to {P}
        {text}"""
    return Case(f"{memref}, {signature}", text, **options)


def list_llvm_accesses():
    for t in "i8", "i16", "i32", "i64", *FLOATS:
        text = f"""%q = llvm.getelementptr %p[%c] : ({P}, i32) -> {P}, {t}
            %r = llvm.load %q : {P} -> {t}
            llvm.store %b, %q : {t}, {P}"""
        yield with_pointer("llvm accesses", f"memref<3x{t}>", f"{t}, i32 in 0..2 -> {t}", text)
    for t, offset, qualifier, options in [
        ("i32", 1, "", "{alignment = 1}"),
        ("i64", 2, "", "{alignment = 2}"),
        ("i32", 16, "", "{alignment = 16, nontemporal}"),
        ("vector<4xi32>", 0, "", "{alignment = 64}"),
        ("vector<3xi16>", 6, "", "{alignment = 2}"),
        ("i32", 4, "volatile", ""),
    ]:
        text = f"""%q = llvm.getelementptr %p[{offset}] : ({P}) -> {P}, i8
            %r = llvm.load {qualifier} %q {options} : {P} -> {t}
            llvm.store {qualifier} %b, %q {options} : {t}, {P}"""
        name = f"llvm accesses with {qualifier}{options}"
        yield with_pointer(name, "memref<8xi32>", f"{t} -> {t}", text)
    text = f"""%q = llvm.getelementptr inbounds|nuw %p[%b] : ({P}, i64) -> {P}, i32
        %r = llvm.load %q invariant : {P} -> i32"""
    yield with_pointer("an invariant load", "memref<4xi32>", "i64 in 0..3 -> i32", text)


def list_llvm_addresses():
    record = "!llvm.struct<(i8, array<3 x i16>, f64)>"
    text = f"""%q = llvm.getelementptr %p[%b, 1, %c] : ({P}, i8, i64) -> {P}, {record}
        %moved = llvm.ptrtoint %q : {P} to i64
        %r = arith.subi %moved, %n : i64"""
    yield with_pointer("a field's address", "memref<1xi8>", "i8, i64 in 0..2 -> i64", text)
    for predicate in PREDICATES:
        text = f"""%q = llvm.getelementptr %p[%b] : ({P}, i32) -> {P}, i8
            %middle = llvm.getelementptr %p[1] : ({P}) -> {P}, i8
            %r = llvm.icmp "{predicate}" %q, %middle : {P}"""
        yield with_pointer(f"llvm.icmp {predicate}", "memref<3xi8>", "i32 in 0..2 -> i1", text)
    text = f"""%null = llvm.mlir.zero : {P}
        %q = llvm.select %b, %p, %null : i1, {P}
        %r = llvm.icmp "eq" %q, %null : {P}"""
    yield with_pointer("a pointer that may be null", "memref<1xi8>", "i1 -> i1", text)
    text = f"""%generic = llvm.addrspacecast %p : {P} to !llvm.ptr
        %q = llvm.getelementptr %generic[%b] : (!llvm.ptr, i32) -> !llvm.ptr, i16
        %back = llvm.addrspacecast %q : !llvm.ptr to {P}
        %r = llvm.load %q : !llvm.ptr -> i16
        llvm.store `5 : i16`, %back : i16, {P}"""
    yield with_pointer("a generic pointer", "memref<3xi16>", "i32 in 0..2 -> i16", text)


def list_llvm_values():
    yield Case("i32, i32 -> i1", '%r = llvm.icmp "slt" %a, %b : i32')
    yield Case("f32, f32, i1 -> f32", "%r = llvm.select %c, %a, %b : i1, f32")
    yield Case("-> i64", "%r = llvm.mlir.constant(-5000000000 : i64) : i64")
    yield Case("-> f16", "%r = llvm.mlir.constant(0.1 : f16) : f16")
    yield Case("-> i32", "%r = llvm.mlir.zero : i32")
    text = """// a constant table of the llvm dialect
        %table = llvm.mlir.addressof @table : !llvm.ptr<1>
        %q = llvm.getelementptr %table[%a] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i64
        %r = llvm.load %q : !llvm.ptr<1> -> i64"""
    table = """llvm.mlir.global internal constant @table(dense<[5, -6, 7]> : tensor<3xi64>)
        {addr_space = 1 : i32} : !llvm.array<3 x i64>"""
    yield Case("i32 in 0..2 -> i64", text, helpers=table)
    for alignment in 16, 64:
        text = f"""// llvm.alloca with an alignment of {alignment}
            %two = llvm.mlir.constant(2 : i32) : i32
            %p = llvm.alloca %two x i16 {{alignment = {alignment}}} : (i32) -> !llvm.ptr<5>
            %q = llvm.getelementptr %p[%b] : (!llvm.ptr<5>, i32) -> !llvm.ptr<5>, i16
            llvm.store `3 : i16`, %p : i16, !llvm.ptr<5>
            llvm.store %a, %q : i16, !llvm.ptr<5>
            %r = llvm.load %p : !llvm.ptr<5> -> i16"""
        yield Case("i16, i32 in 0..1 -> i16", text)
        text += "\n%n = llvm.ptrtoint %p : !llvm.ptr<5> to i64\n%s = arith.remui %n, %c : i64"
        signature = f"i16, i32 in 0..1, i64 in {alignment}..{alignment} -> i16, i64"
        yield Case(signature, text, apis="NotVulkan")


def list_ptr_cases():
    """Upstream cannot lower these together with memrefs."""

    def exchange(a, b, c):
        place = EVERY, 4 * c.astype(int)
        old, a[place] = a[place], b
        return old

    m, generic = "memref<12xi32>", f"memref<12xi32, {SPACE}>"
    start = f"""%m = memref.memory_space_cast %a : {m} to {generic}
        %p = ptr.to_ptr %m : {generic} -> {POINTER}"""
    for flag, options in ("", ""), ("inbounds", "alignment = 16"), ("nuw", "alignment = 4"):
        text = f"""// ptr.ptr_add {flag} and accesses {options}
            {start}
            %size = ptr.type_offset i32 : index
            %position = arith.muli %c, `4` : index
            %offset = arith.muli %size, %position : index
            %q = ptr.ptr_add {flag} %p, %offset : {POINTER}, index
            %r = ptr.load %q {options} : {POINTER} -> i32
            ptr.store %b, %q {options} : i32, {POINTER}"""
        yield Case(f"{m}, i32, index in 0..2 -> i32", text, reference=exchange)
    tail = f"memref<9xi32, {SPACE}>"
    text = f"""// a memref from a pointer
        {start}
        %q = ptr.ptr_add %p, `12 : i32` : {POINTER}, i32
        %tail = ptr.from_ptr %q : {POINTER} -> {tail}
        %r = memref.load %tail[%b] : {tail}"""
    yield Case(
        f"{m}, index in 0..8 -> i32", text, reference=lambda a, b: a[EVERY, 3 + b.astype(int)]
    )
    for t, size in ("i8", 1), ("bf16", 2), ("f64", 8):
        text = f"%r = ptr.type_offset {t} : i32"
        yield Case("-> i32", text, reference=lambda size=size: EVERY * 0 + size)


FAMILIES = {
    "pointers": [
        *list_llvm_accesses(),
        *list_llvm_addresses(),
        *list_llvm_values(),
        *list_ptr_cases(),
    ]
}

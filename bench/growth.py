"""Kernels of any size, in the shapes on which a compiler's time tends to grow too fast."""

from collections.abc import Callable, Iterator

BUFFER = "memref<?xi32>"
VIEW = "memref<?xi32, strided<[?], offset: ?>>"


def add(name: str, at: str, buffer: str = "%out", of_type: str = BUFFER) -> str:
    return f"%{name} = gpuatomic.modify addi %x, {buffer}[{at}] : i32, {of_type}"


def atomics(size: int) -> Iterator[str]:
    """Each address depends on a load that the atomic before it may have changed."""
    for k in range(size):
        yield f"%c{k} = arith.constant {k} : index"
        yield f"%key{k} = memref.load %out[%i] : {BUFFER}"
        yield f"%base{k} = arith.index_cast %key{k} : i32 to index"
        yield f"%at{k} = arith.addi %base{k}, %c{k} : index"
        yield add(f"old{k}", f"%at{k}")


def atomics_in_a_loop(size: int) -> Iterator[str]:
    yield "scf.for %round = %zero to %n step %one {"
    yield f"%key = memref.load %in[%round] : {BUFFER}"
    yield "%base = arith.index_cast %key : i32 to index"
    for k in range(size):
        yield f"%c{k} = arith.constant {k} : index"
        yield f"%at{k} = arith.addi {'%base' if k % 2 else '%zero'}, %c{k} : index"
        yield add(f"old{k}", f"%at{k}")
    yield "}"


def conditions(size: int) -> Iterator[str]:
    """Each condition is used twice, so a walk that forgets where it has been is exponential."""
    yield "%a0 = arith.cmpi ult, %i, %n : index"
    yield "%mixed = arith.xori %i, %n : index"
    yield "%b0 = arith.cmpi ne, %mixed, %zero : index"
    for k in range(size):
        yield f"%a{k + 1} = arith.andi %a{k}, %b{k} : i1"
        yield f"%b{k + 1} = arith.andi %b{k}, %a{k} : i1"
    yield f"scf.if %a{size} {{"
    yield f"%v = memref.load %in[%i] : {BUFFER}"
    yield f"%old = gpuatomic.modify addi %v, %out[%zero] : i32, {BUFFER}"
    yield "}"


def exits(size: int) -> Iterator[str]:
    for k in range(size):
        yield f"%c{k} = arith.constant {k} : index"
        yield f"%v{k} = memref.load %in[%c{k}] : {BUFFER}"
        yield f"%ends{k} = arith.cmpi eq, %v{k}, %x : i32"
        yield f"cf.cond_br %ends{k}, ^end, ^next{k}\n^next{k}:"
    yield add("old", "%zero")
    yield "cf.br ^end\n^end:"


def subviews(size: int) -> Iterator[str]:
    yield f"%view0 = memref.cast %out : {BUFFER} to {VIEW}"
    for k in range(size):
        yield f"%view{k + 1} = memref.subview %view{k}[%i] [%n] [%n] : {VIEW} to {VIEW}"
    yield add("old", "%i", f"%view{size}", VIEW)


SHAPES: dict[str, Callable[[int], Iterator[str]]] = {
    "atomics": atomics,
    "atomics in a loop": atomics_in_a_loop,
    "conditions": conditions,
    "exits": exits,
    "subviews": subviews,
}


def write_kernel(shape: str, size: int) -> str:
    return "\n".join(
        [
            "gpu.module @kernels {",
            f"gpu.func @grown(%out: {BUFFER}, %in: {BUFFER}, %x: i32, %n: index) kernel {{",
            "%i = gpu.global_id x",
            "%zero = arith.constant 0 : index",
            "%one = arith.constant 1 : index",
            *SHAPES[shape](size),
            "gpu.return } }",
        ]
    )

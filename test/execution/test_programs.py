"""Whole programs, host and kernels, print what a serial run would."""

import math
import re

import numpy as np
import pytest
from devices import on_each_api, on_every_device, only_on
from launch import ROOT, ToolError
from whole_programs import TO_GPU, Programs

EXAMPLE = (ROOT / "examples" / "program" / "mean.mlir").read_text()
EXAMPLE_PASSES = ["--convert-linalg-to-parallel-loops", "--gpuatomic-reduce-with-atomics", *TO_GPU]
GRID = "blocks(%bx, %by, %bz) in (%gx = `{}`, %gy = `1`, %gz = `1`)"
BLOCK = "threads(%tx, %ty, %tz) in (%sx = `{}`, %sy = `1`, %sz = `1`)"


@pytest.fixture
def programs(device, tmp_path):
    if device.is_recording or not device.store.can_compile:
        pytest.skip("needs the compiler and the device on one machine")
    return Programs(device, tmp_path)


def launch(workgroups, threads, body):
    shape = f"{GRID.format(workgroups)} {BLOCK.format(threads)}"
    return f"gpu.launch {shape} {{\n%i = gpu.global_id x\n{body}\ngpu.terminator }}\n"


def launch_func(kernel, workgroups, threads, arguments):
    shape = f"blocks in (`{workgroups}`, `1`, `1`) threads in (`{threads}`, `1`, `1`)"
    return f"gpu.launch_func {kernel} {shape} args({arguments})\n"


def show(name, count, element):
    kind = f"vector<{count}x{element}>"
    load = f"vector.load %{name}[`0`] : memref<{count}x{element}>, {kind}"
    return f"%{name}_all = {load}\nvector.print %{name}_all : {kind}\n"


def write_program(body, top=""):
    """Constants stand in backquotes, as in kernels.py."""
    names = {}

    def name(match):
        return names.setdefault(
            match[1] if " : " in match[1] else f"{match[1]} : index", f"%const{len(names)}"
        )

    body = re.sub("`(.+?)`", name, body)
    constants = "".join(f"{value} = arith.constant {text}\n" for text, value in names.items())
    main = f"func.func @main() {{\n{constants}{body}\nreturn }}"
    return f"module attributes {{gpu.container_module}} {{\n{top}\n{main} }}"


def read_numbers(done):
    return [float(word) for word in re.findall(r"-?\d[\d.e+-]*", done.stdout)]


def check_example(done):
    items = np.arange(10**6)
    sums = np.bincount(items % 1000, items % 8)
    assert read_numbers(done) == [*sums[:4], sums.mean()]
    assert re.search(r"variant \w+_private", done.stderr)


@on_every_device
def test_example_under_the_runner(programs):
    check_example(programs.run(EXAMPLE, *EXAMPLE_PASSES))


@only_on("intel-by-4", "cuda")
def test_example_as_an_executable(programs):
    check_example(programs.start(programs.link(programs.lower(EXAMPLE, *EXAMPLE_PASSES))))


TERMS = [1e30, 1.5, -1e30, 2**-20, 3.0, 1e-3, -2.25, 7.0]
SUM = f"""
    memref.global constant @terms : memref<8xf32> = dense<[{", ".join(f"{t:.9e}" for t in TERMS)}]>
    gpu.module @m {{
      gpu.func @sum(%x: memref<1xf32>, %y: memref<8xf32>) kernel {{
        %c0 = arith.constant 0 : index
        %i = gpu.global_id x
        %v = memref.load %y[%i] : memref<8xf32>
        %0 = gpuatomic.modify addf %v, %x[%c0] reproducible : f32, memref<1xf32>
        gpu.return
      }}
    }}"""
CALL_SUM = f"""
    %x = gpu.alloc host_shared () : memref<1xf32>
    memref.store `0.0 : f32`, %x[`0`] : memref<1xf32>
    %y = memref.get_global @terms : memref<8xf32>
    {launch_func("@m::@sum", 8, 1, "%x : memref<1xf32>, %y : memref<8xf32>")}
    %sum = memref.load %x[`0`] : memref<1xf32>
    %bits = arith.bitcast %sum : f32 to i32
    vector.print %bits : i32"""


@on_each_api
@pytest.mark.parametrize("is_staged", [False, True], ids=["at-once", "pass-first"])
def test_exact_sum(programs, is_staged):
    """The terms are in read-only memory of the host."""
    passes = [f"--gpuatomic-exact-sum=target={programs.target}"] * is_staged
    exact = np.float32(math.fsum(np.float32(TERMS)))
    assert read_numbers(programs.run(write_program(CALL_SUM, SUM), *passes)) == [
        exact.view(np.int32)
    ]


@only_on("intel-by-4")
def test_target_serves_upstreams_own_host_lowering(programs):
    target = programs.device.target.replace("\n", " ").replace('"', '\\"')
    source = write_program(CALL_SUM, SUM.replace("@m {", f'@m [#gpuatomic.target<"{target}">] {{'))
    for host in ("", "=use-bare-pointers-for-kernels"):
        passes = ["--gpu-module-to-binary=opts=-O0", f"--gpu-to-llvm{host}", "--convert-to-llvm"]
        done = programs.run(source, *passes, "--reconcile-unrealized-casts", options=None)
        assert read_numbers(done) == [np.float32(math.fsum(np.float32(TERMS))).view(np.int32)]


@on_each_api
def test_host_views_that_overlap_and_the_hosts_own_atomic(programs):
    odd = "memref<4xi16, strided<[2], offset: 1>>"
    kernel = f"""
        %0 = memref.atomic_rmw addi `1 : i16`, %cells[%i] : (i16, memref<8xi16>) -> i16
        %half = arith.shrui %i, `1` : index
        %1 = memref.atomic_rmw addi `10 : i16`, %odd[%half] : (i16, {odd}) -> i16"""
    body = f"""
        %cells = memref.alloca() : memref<8xi16>
        linalg.fill ins(`0 : i16` : i16) outs(%cells : memref<8xi16>)
        %old = memref.atomic_rmw addi `100 : i16`, %cells[`0`] : (i16, memref<8xi16>) -> i16
        %odd = memref.subview %cells[1] [4] [2] : memref<8xi16> to {odd}
        {launch(2, 4, kernel)}
        {show("cells", 8, "i16")}"""
    assert read_numbers(programs.run(write_program(body))) == [101, 21, 1, 21, 1, 21, 1, 21]


@on_each_api
@pytest.mark.parametrize("element", ["i8", "i16", "i32", "i64"])
def test_tokens_fills_and_copies(programs, element):
    large, small = f"memref<300x333x{element}>", f"memref<3x{element}>"
    body = f"""
        %first = gpu.wait async
        %a, %made = gpu.alloc async [%first] () : {large}
        %b, %too = gpu.alloc async () : {large}
        %filled = gpu.memset async [%made, %too] %a, `7 : {element}` : {large}, {element}
        %moved = gpu.memcpy async [%filled] %b, %a : {large}, {large}
        %host = memref.alloc() : {large}
        gpu.memcpy [%moved] %host, %b : {large}, {large}
        %end = memref.reinterpret_cast %host to offset: [0], sizes: [99900], strides: [1]
            : {large} to memref<99900x{element}>
        %all = vector.load %end[`99897`]
            : memref<99900x{element}>, {small.replace("memref", "vector")}
        vector.print %all : {small.replace("memref", "vector")}
        gpu.dealloc %a : {large}"""
    assert read_numbers(programs.run(write_program(body))) == [7, 7, 7]


@on_each_api
def test_reductions_of_any_region(programs):
    """Upstream's mapping comes first here, and the pipeline takes the results out."""
    body = """
        %most, %both = scf.parallel (%i) = (`0`) to (`300`) step (`1`)
            init (`-5 : i32`, `1 : i32`) -> (i32, i32) {
          %n = arith.index_cast %i : index to i32
          scf.reduce(%n, %n : i32, i32) {
          ^bb0(%a: i32, %b: i32):
            %r = arith.maxsi %b, %a : i32
            scf.reduce.return %r : i32
          }, {
          ^bb0(%a: i32, %b: i32):
            %sum = arith.addi %a, %b : i32
            %r = arith.remui %sum, `1009 : i32` : i32
            scf.reduce.return %r : i32
          }
        }
        vector.print %most : i32
        vector.print %both : i32"""
    done = programs.run(write_program(body), "--gpu-map-parallel-loops")
    assert read_numbers(done) == [299, (1 + sum(range(300))) % 1009] and "variant" in done.stderr


DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"
WITH_DESCRIPTOR = f"""
    llvm.mlir.global common @error_code(0 : i32) : i32
    gpu.func @count(%cells: memref<4xi32>) kernel {{
      %i = gpu.thread_id x
      %n = arith.index_cast %i : index to i64
      %fields = builtin.unrealized_conversion_cast %cells : memref<4xi32> to {DESCRIPTOR}
      %base = llvm.extractvalue %fields[1] : {DESCRIPTOR}
      %size = llvm.extractvalue %fields[3, 0] : {DESCRIPTOR}
      %at = arith.remui %n, %size : i64
      %cell = llvm.getelementptr %base[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      %one = arith.constant 1 : i32
      %old = llvm.atomicrmw add %cell, %one syncscope("device") monotonic : !llvm.ptr, i32
      gpu.return
    }}"""
AS_LLVM_FUNC = f"""
    llvm.func @wrap(%n: i64, %size: i64) -> i64 {{
      llvm.br ^test(%n : i64)
    ^test(%at: i64):
      %inside = llvm.icmp "ult" %at, %size : i64
      %less = llvm.sub %at, %size : i64
      llvm.cond_br %inside, ^done, ^test(%less : i64)
    ^done:
      llvm.return %at : i64
    }}
    llvm.func @count(%a: !llvm.ptr, %b: !llvm.ptr, %offset: i64, %size: i64, %stride: i64)
        attributes {{gpu.kernel}} {{
      %none = llvm.mlir.poison : {DESCRIPTOR}
      %fields = llvm.insertvalue %b, %none[1] : {DESCRIPTOR}
      %base = llvm.extractvalue %fields[1] : {DESCRIPTOR}
      %i = nvvm.read.ptx.sreg.tid.x : i32
      %n = llvm.zext %i : i32 to i64
      %at = llvm.call @wrap(%n, %size) : (i64, i64) -> i64
      %cell = llvm.getelementptr %base[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i32
      %one = llvm.mlir.constant(1 : i32) : i32
      %old = llvm.atomicrmw add %cell, %one syncscope("device") monotonic : !llvm.ptr, i32
      llvm.return
    }}"""
CALL_COUNT = f"""
    %cells = memref.alloc() : memref<4xi32>
    linalg.fill ins(`0 : i32` : i32) outs(%cells : memref<4xi32>)
    %any = memref.cast %cells : memref<4xi32> to memref<*xi32>
    gpu.host_register %any : memref<*xi32>
    {launch_func("@m::@count", 3, 10, "%cells : memref<4xi32>")}
    {show("cells", 4, "i32")}"""


@on_each_api
@pytest.mark.parametrize("kernel", [WITH_DESCRIPTOR, AS_LLVM_FUNC], ids=["descriptor", "llvm-func"])
def test_kernels_as_front_ends_emit_them(programs, kernel):
    source = write_program(CALL_COUNT, f"gpu.module @m {{ {kernel} }}")
    assert read_numbers(programs.run(source)) == [9, 9, 6, 6]


FAILURES = {
    "gpu.host_register": (
        CALL_COUNT.replace("gpu.host_register", "//"),
        f"gpu.module @m {{ {AS_LLVM_FUNC} }}",
    ),
    "an assertion failed: .* too far": (
        launch(1, 4, '%ok = arith.cmpi ult, %i, `3` : index\ncf.assert %ok, "too far"'),
        "",
    ),
    "block size 100000": (launch(1, 100_000, 'gpu.printf "never"'), ""),
    "gpu.alloc: cannot allocate": (
        "%a = gpu.alloc (`4000000000000000`) : memref<?xi8>\ngpu.dealloc %a : memref<?xi8>",
        "",
    ),
    "freed already": ("%a = gpu.alloc () : memref<i8>" + "\ngpu.dealloc %a : memref<i8>" * 2, ""),
    "reach past the end": (
        """%a = gpu.alloc (`4`) : memref<?xi8>
        %b = memref.alloc(`8`) : memref<?xi8>
        gpu.memcpy %a, %b : memref<?xi8>, memref<?xi8>""",
        "",
    ),
    "program.mlir:.* is in host code": (
        "%a = memref.alloc() : memref<i32>\n%0 = gpuatomic.load %a[] : i32, memref<i32>",
        "",
    ),
    r"program.mlir:\d+:\d+: error: 'myruntime.trace' cannot be compiled": (
        launch(1, 1, '"myruntime.trace"() : () -> ()'),
        "",
    ),
}


@only_on("intel-by-4")
@pytest.mark.parametrize("message", FAILURES)
def test_a_failure_is_a_message_and_a_status(programs, message):
    with pytest.raises(ToolError, match=message) as failure:
        programs.run(write_program(*FAILURES[message]))
    assert failure.value.status == 1

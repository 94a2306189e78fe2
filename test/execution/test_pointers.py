"""Kernels that reach memory through the llvm dialect's pointers."""

import pytest
from devices import Refusal, on_each_api
from kernels import array, numbers, zeros

POINTER = {"p": "!llvm.ptr<1>"}


@on_each_api
def test_structs_are_laid_out_as_on_the_host(device):
    body = """
        %n = arith.index_cast %i : index to i64
        %field = llvm.getelementptr %p[%n, 1]
            : (!llvm.ptr<1>, i64) -> !llvm.ptr<1>, !llvm.struct<(i32, i64, i8)>
        %old = gpuatomic.modify addi `7 : i64`, %field : i64, !llvm.ptr<1>"""
    out = device.run(body, {"p": zeros("i64", 6)}, block=2, types=POINTER)
    assert numbers(out["p"]) == [0, 7, 0, 0, 7, 0]


@on_each_api
def test_a_constant_table_is_reached_through_an_integer(device):
    table = 'memref.global "private" constant @table : memref<4xi64> = dense<[5, 6, 7, 8]>'
    body = """
        %table = memref.get_global @table : memref<4xi64>
        %start = memref.extract_aligned_pointer_as_index %table : memref<4xi64> -> index
        %offset = memref.load %cells[%i]
        %number = arith.index_cast %start : index to i64
        %address = arith.addi %number, %offset : i64
        %pointer = llvm.inttoptr %address : i64 to !llvm.ptr<1>
        %v = llvm.load %pointer : !llvm.ptr<1> -> i64
        memref.store %v, %cells[%i]"""
    out = device.run(body, {"cells": array("i64", [16, 0])}, block=2, helpers=table)
    assert numbers(out["cells"]) == [7, 5]


@on_each_api
def test_an_unaligned_load_from_private_memory(device):
    body = """
        %words = llvm.alloca `2 : i32` x i64 : (i32) -> !llvm.ptr<5>
        %pair = vector.load %cells[`0`] : memref<?xi64>, vector<2xi64>
        llvm.store %pair, %words {alignment = 8} : vector<2xi64>, !llvm.ptr<5>
        %odd = llvm.getelementptr %words[1] : (!llvm.ptr<5>) -> !llvm.ptr<5>, i8
        %v = llvm.load %odd {alignment = 1} : !llvm.ptr<5> -> i64
        memref.store %v, %cells[`0`]"""
    out = device.run(body, {"cells": array("i64", [0x0807060504030201, 9])})
    assert out["cells"][0] == 0x0908070605040302


@on_each_api
def test_a_loop_of_branches_carries_a_memref(device):
    body = """
        cf.br ^head(`0`, %first : index, memref<?xi32>)
        ^head(%round: index, %current: memref<?xi32>):
        %old = gpuatomic.modify addi `1 : i32`, %current[`0`] : i32, memref<?xi32>
        %is_last = arith.cmpi eq, %round, `2` : index
        cf.cond_br %is_last, ^end, ^next
        ^next:
        %more = arith.addi %round, `1` : index
        cf.br ^head(%more, %second : index, memref<?xi32>)
        ^end:"""
    out = device.run(body, {"first": zeros("i32"), "second": zeros("i32")})
    assert (out["first"][0], out["second"][0]) == (1, 2)


def test_an_initial_value_that_spirv_would_lose_is_refused(store):
    source = """gpu.module @kernels {
        llvm.mlir.global internal constant @text("abcd") {addr_space = 1 : i32}
        gpu.func @first(%out: !llvm.ptr<1>) kernel {
          %text = llvm.mlir.addressof @text : !llvm.ptr<1>
          %v = llvm.load %text : !llvm.ptr<1> -> i32
          llvm.store %v, %out : i32, !llvm.ptr<1>
          gpu.return
        }
      }"""
    with pytest.raises(Refusal, match="only a dense initial value") as refusal:
        store.compile(source, "level-zero")
    assert "llvm.mlir.global" in refusal.value.line

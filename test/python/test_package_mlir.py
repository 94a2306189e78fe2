"""The builders, in MLIR bindings that know nothing of the dialect."""

import runpy

import gpuatomic
import numpy as np
import pytest
from gpuatomic import mlir as atomic
from mlir import ir
from mlir.dialects import arith, gpu, memref


def build_kernel(body):
    """The kernel takes four i32 cells and an f32 one."""
    with ir.Context(), ir.Location.unknown():
        module = ir.Module.parse(
            "gpu.module @m { gpu.func @k(%a: memref<4xi32>, %b: memref<f32>) kernel {gpu.return } }"
        )
        kernels = module.body.operations[0]
        block = kernels.regions[0].blocks[0].operations[0].regions[0].blocks[0]
        kernels.attributes["gpuatomic.target"] = atomic.target("level-zero")
        with ir.InsertionPoint.at_block_begin(block):
            body(*block.arguments)
        return str(module)


def use_every_op(cells, total):
    i32 = ir.IntegerType.get_signless(32)
    at = [[arith.constant(ir.IndexType.get(), k)] for k in range(4)]
    zero, three = (arith.constant(i32, k) for k in (0, 3))
    lane = arith.index_cast(i32, gpu.thread_id(gpu.Dimension.x))
    atomic.modify("maxs", lane, cells, at[0], scope="workgroup")
    atomic.update(i32, cells, at[1], body=lambda old: arith.addi(old, three))
    _, is_first = atomic.compare_exchange(zero, three, cells, at[2], order="acq_rel")
    atomic.fence(order="seq_cst")
    atomic.store(atomic.load(i32, cells, at[2], order="acquire"), cells, at[3])
    atomic.modify("addf", arith.uitofp(ir.F32Type.get(), is_first), total, fastmath="reassoc")


def test_a_built_kernel_runs(level_zero):
    source = build_kernel(use_every_op)
    bundle = gpuatomic.compile(source, level_zero)
    cells, total = np.zeros(4, np.int32), np.zeros((), np.float32)
    level_zero.load(bundle).launch(cells, total, grid=1, block=20)
    assert cells.tolist() == [19, 60, 3, 3] and total == 1
    assert not any("--reassociate" in it.message for it in bundle.explanations)


def test_the_compiler_checks_what_the_bindings_cannot():
    source = build_kernel(lambda cells, total: atomic.modify("addi", memref.load(total, []), total))
    with pytest.raises(gpuatomic.CompileError, match="addi"):
        gpuatomic.compile(source, "sm_90")


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(ValueError, match=r"order must be one of relaxed, .*not 'strong'"):
        atomic.fence(order="strong")
    with pytest.raises(RuntimeError, match="no MLIR context"):
        atomic.fence()


def test_the_builders_are_not_stale(examples):
    generator = runpy.run_path(str(examples.parent / "python" / "generate_builders.py"))
    assert generator["OUTPUT"].read_text() == generator["Writer"]().write()

//===- Passes.td - Rewrites that stay in gpuatomic ---------*- tablegen -*-===//

#ifndef GPUATOMIC_TRANSFORMS_PASSES_TD
#define GPUATOMIC_TRANSFORMS_PASSES_TD

include "gpuatomic/Transforms/TargetOptions.td"

def AttachTargetPass : TargetPass<"gpuatomic-attach-target"> {
  let summary = "Names the target in a `gpuatomic.target` attribute";
  let description = [{
    Each `gpu.module` gets it, and each function outside them that has atomic
    ops. Later passes then need no `target` option.
  }];
  let dependentDialects = ["gpuatomic::GPUAtomicDialect"];
}

def CheckOpsPass : TargetPass<"gpuatomic-check-ops"> {
  let summary = "Refuses the ordinary ops that are not on the allow-list";
  let description = [{
    Changes nothing. An op, an attribute or a type that a kernel can reach and
    that is not [on the list](ordinary-ops.md) is an error at the op's location.
    For PTX, the `llvm` and `nvvm` dialects pass as they are.
  }];
  let options = targetOptions # [
    Option<"allowOtherDialects", "allow-other-dialects", "bool", "false",
           "Leave the dialects that the list does not name to the caller">,
  ];
}

def PrepareKernelsPass : TargetPass<"gpuatomic-prepare-kernels"> {
  let summary = "Brings kernels into the form that the other passes read";
  let description = [{
    Accepts `gpu.func` kernels and their `func.func` helpers. Afterwards control
    flow is `scf.if`, `scf.for` and `scf.while`, no `affine` op is left, and a
    thread's index in the grid is `gpu.global_id`. Helpers are inlined. One that
    is marked `no_inline` stays if the target has generic pointers, unless it
    returns a memref or several values, takes a vector that the target lacks,
    holds an exact sum, an assertion or an op among threads, or is called in an
    `update`. Recursion, a call to a function with no body and a cast between
    two named spaces are errors.
  }];
  let options = targetOptions # [
    Option<"inlineAll", "inline-all", "bool", "false",
           "Inline the helpers marked no_inline too">,
  ];
  let dependentDialects = [
    "mlir::arith::ArithDialect", "mlir::memref::MemRefDialect",
    "mlir::scf::SCFDialect", "mlir::ub::UBDialect",
    "mlir::vector::VectorDialect"];
}

def ExpandOrdinaryOpsPass : TargetPass<"gpuatomic-expand-ordinary-ops"> {
  let summary = "Expands the ordinary ops that some back end lacks";
  let description = [{
    Accepts prepared kernels. Afterwards arithmetic is on scalars, of widths that
    devices have. `gpu.all_reduce`, and a `gpu.shuffle` that is wider than the
    target's subgroups, go through workgroup memory. For SPIR-V, `cf.assert`
    writes to a scratch buffer, which is a new last argument of the kernel.
  }];
  let dependentDialects = expansionDialects # ["mlir::ub::UBDialect"];
}

def ExpandSubgroupOpsPass : TargetPass<"gpuatomic-expand-subgroup-ops"> {
  let summary = "Writes the gpu dialect's subgroup ops as ballots and shuffles";
  let description = [{
    Accepts scalar operands. The results are right for any subgroup size and any
    set of active lanes. A kernel whose ops name a number of lanes gets the
    attribute `gpuatomic.subgroup_size`, and its driver is asked for that size.
  }];
  let options = targetOptions # [
    Option<"keepReductions", "keep-reductions", "bool", "false",
           "Leave the reductions that are one SPIR-V instruction">,
  ];
  let dependentDialects = expansionDialects;
}

def AssumePass : Pass<"gpuatomic-assume"> {
  let summary = "Writes the user's permissions onto every op";
  let description = [{
    Each option does what the flag of `atomic-compile` with its name does.
    Fences are left as they are.
  }];
  let options = [
    Option<"reassociate", "reassociate", "bool", "false",
           "Give every float modify fastmath<reassoc>">,
    Option<"relaxed", "assume-relaxed", "bool", "false",
           "Make every access relaxed">,
    Option<"reproducible", "reproducible", "bool", "false",
           "Mark every float sum, product and update as reproducible">,
    Option<"disjoint", "assume-disjoint", "bool", "false",
           "Promise that no two pointer arguments of a kernel overlap">,
  ];
}

def CheckSupportPass : TargetPass<"gpuatomic-check-support"> {
  let summary = "Reports every op that the target cannot do";
  let description = [{
    Changes nothing. Each error is at the op's location and names what the
    target lacks. Warns of `seq_cst` on a target that has none, and of an atomic
    in inline assembly or in a vendor's op, which is an error with either option.
  }];
  let options = targetOptions # [
    Option<"requireNative", "require-native", "bool", "false",
           "Make an op that needs a loop an error">,
    Option<"reproducible", "reproducible", "bool", "false",
           "Every float sum must be exact">,
  ];
}

def ExplainPass : TargetPass<"gpuatomic-explain"> {
  let summary = "Remarks on how each op is lowered, and why";
  let description = [{
    Changes nothing. A remark gives the strategy, the reason for it, what the
    contention optimiser does, and what stands in its way.
  }];
  let options = targetOptions # [
    Option<"optimize", "optimize", "bool", "true",
           "Describe the contention optimiser's part too">,
  ];
}

def LegalizePass : TargetPass<"gpuatomic-legalize"> {
  let summary = "Expands every op that the target has no instruction for";
  let description = [{
    Afterwards each gpuatomic op is one instruction of the target. The
    expansions are loops, masked words, splits and fences, written in `scf`,
    `arith` and simpler gpuatomic ops. An op that the target cannot do is an
    error, and so is a `reproducible` sum that `gpuatomic-exact-sum` has not
    replaced.
  }];
  let options = targetOptions # [
    Option<"indexBits", "index-bitwidth", "unsigned", "64",
           "The width that index will have">,
    Option<"backOff", "back-off", "bool", "false",
           "Let the threads that collide in a loop share their retries and "
           "back off, with subgroup ops">,
  ];
  let statistics = [
    Statistic<"numExpanded", "expanded", "Expansions applied">,
  ];
  let dependentDialects = expansionDialects;
}

def OptimizeKernelsPass : TargetPass<"gpuatomic-optimize-kernels"> {
  let summary = "Optimises each kernel for contention, under its own launch";
  let description = [{
    Keeps each signature and each launch. It does all
    that the next three passes do. It also privatises the updates that can wait
    until the kernel ends, in registers and in tables in workgroup memory, and
    folds the grid so that each thread has more of them. The atomics that are
    left may be issued in batches, drawn once for a workgroup, or preceded by a
    load that shows them to be needless.

    ```mlir
    %old = gpuatomic.modify addi %v, %bins[%key] : i32, memref<?xi32>
    ```

    becomes, in outline:

    ```
    if the launch is small: the kernel as it was
    else if this workgroup is the first of its fold:
      clear the table; barrier
      for each workgroup of the fold: the kernel, with
        if %key is in the window: add to the window
        else if the cache takes %key: add to the cache
        else: add to %bins[%key]
      barrier; add the table to %bins
    ```
  }];
  let statistics = [
    Statistic<"numFolded", "folded", "Kernels whose grid folds itself">,
    Statistic<"numRegisters", "registers", "Cells held until a kernel ends">,
    Statistic<"numTables", "tables", "Tables in workgroup memory">,
    Statistic<"numBatches", "batches", "Batches of a thread's atomics">,
    Statistic<"numTickets", "tickets", "Counters drawn once a workgroup">,
  ];
  let dependentDialects = privatizationDialects;
}

def AccumulateInRegistersPass : TargetPass<"gpuatomic-accumulate-in-registers"> {
  let summary = "Makes a loop's updates of one cell a single atomic";
  let description = [{
    Keeps the launch as it is. Legal if the op is relaxed, combinable and has no
    use, its address is the same in every round of an `scf.for` or `scf.while`,
    and nothing else in that loop synchronises or may access the cell. Arguments
    are known not to overlap only if one has `llvm.noalias`, or after
    `gpuatomic-assume` with `assume-disjoint`.
  }];
  let statistics = [
    Statistic<"numAccumulated", "accumulated", "Atomics moved out of a loop">,
  ];
  let dependentDialects = expansionDialects;
}

def PackLoopsPass : TargetPass<"gpuatomic-pack-loops"> {
  let summary = "Turns a loop's adds to adjacent cells into vector atomics";
  let description = [{
    Keeps the launch as it is. Legal for an `scf.for` with step 1 whose only
    writes are relaxed adds with no use, one op to a buffer, and whose loads
    cannot see them. Alignment is tested at run time, and odd tails run one by
    one.
  }];
  let statistics = [
    Statistic<"numPacked", "packed", "Loops that got vector atomics">,
  ];
  let dependentDialects = expansionDialects;
}

def AggregateSubgroupsPass : TargetPass<"gpuatomic-aggregate-subgroups"> {
  let summary = "Lets one thread of a subgroup update a cell for all who share it";
  let description = [{
    Keeps the launch as it is. Legal if the op is relaxed and combinable, and
    its thread runs no fence. Old values come from a scan, as if the threads had
    gone in lane order. It is right in partial subgroups and under divergence,
    and does nothing on a target without the subgroup operations.
  }];
  let statistics = [
    Statistic<"numAggregated", "aggregated", "Atomics shared by a subgroup">,
  ];
  let dependentDialects = expansionDialects;
}

def PlanLaunchesPass : TargetPass<"gpuatomic-plan-launches"> {
  let summary = "Adds variants of a kernel that accumulate in workgroup memory";
  let description = [{
    Leaves each kernel as it is, and adds variants beside it. A variant covers
    the user's grid with fewer, looping workgroups, and keeps registers, private
    copies or a cache of hot keys in front of the buffers that are only
    accumulated into. A `gpuatomic.plan` gives the conditions that must hold at
    launch, and its grid.
  }];
  let statistics = [Statistic<"numVariants", "variants", "Variants added">];
  let dependentDialects = privatizationDialects;
}

def ExactSumPass : TargetPass<"gpuatomic-exact-sum"> {
  let summary = "Makes the float sums marked `reproducible` exact";
  let description = [{
    Each addend becomes integer adds into limbs in scratch memory. A second
    kernel adds each cell's first value and rounds once. A marked op that cannot
    be made reproducible is an error. A kernel that is launched keeps its name and
    signature, with `gpuatomic.follow_plan` for a body.
  }];
  let statistics = [Statistic<"numBuffers", "buffers", "Buffers summed exactly">];
  let dependentDialects = expansionDialects;
}

def EmulateNarrowFloatsPass : TargetPass<"gpuatomic-emulate-narrow-floats"> {
  let summary = "Carries 16-bit floats as i16 where the target lacks them";
  let description = [{
    Accepts legal ops on pointers. Afterwards no bf16 is left but in a native
    atomic, and no f16 unless the target has it. Arithmetic goes through f32, which rounds a sum, a
    product, a quotient and a square root as the narrow type would.
  }];
  let dependentDialects = ["mlir::arith::ArithDialect"];
}

def ReduceWithAtomicsPass : Pass<"gpuatomic-reduce-with-atomics"> {
  let summary = "Turns the reductions of the host's parallel loops into atomics";
  let description = [{
    Upstream cannot map an outermost `scf.parallel` with results to a GPU. This
    gives each result a cell in device memory, and makes each `scf.reduce` a
    relaxed atomic on it, which the optimiser later combines. A region that is
    one `arith` op becomes a `gpuatomic.modify`, and any other a
    `gpuatomic.update`. The loop fixes no order, so float ops are
    `fastmath<reassoc>`. Like any float add, they may flush subnormals.
  }];
  let options = [
    Option<"mappedOnly", "mapped-only", "bool", "false",
           "Leave the loops that have no GPU mapping">,
  ];
  let statistics = [Statistic<"numReductions", "reductions", "Results that got a cell">];
  let dependentDialects = expansionDialects;
}

def PrepareHostPass : Pass<"gpuatomic-prepare-host", "mlir::ModuleOp"> {
  let summary = "Brings the host's GPU ops into the forms that gpu-to-llvm takes";
  let description = [{
    Upstream lowers a copy or an allocation only with exactly one token before
    it, and a `gpu.memset` only of 16 or 32 bits. Afterwards each op has that
    token, and any other `gpu.memset` is a `gpu.launch`. The tokens no longer
    order anything, so the result is only for a runtime that finishes each call
    before it returns, as `libGPUAtomicRunner.so` does.
  }];
  let dependentDialects = expansionDialects;
}

def StripAttributesPass : Pass<"gpuatomic-strip-attributes"> {
  let summary = "Removes this dialect's attributes from other dialects' ops";
  let description = [{
    After it, a tool that does not know the dialect, such as `mlir-translate`,
    can read what the conversions leave.
  }];
}

#endif // GPUATOMIC_TRANSFORMS_PASSES_TD

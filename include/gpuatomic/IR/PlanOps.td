//===- PlanOps.td - Launch plans ---------------------------*- tablegen -*-===//
//
// Included by Ops.td.
//
//===----------------------------------------------------------------------===//

def GPUAtomic_Exprs : TypedArrayAttrBase<GPUAtomic_ExprAttr, "expressions">;
def GPUAtomic_Extent : ConfinedAttr<GPUAtomic_Exprs, [ArrayCount<3>]>;

def GPUAtomic_PlanOp : GPUAtomic_Op<"plan", [
    NoTerminator, NoRegionArguments, SingleBlock,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let summary = "Says which entry points a launch of a kernel runs";
  let description = [{
    Stands in a `gpu.module`, and becomes the kernel's
    [launch plan](../bundle-format.md#a-launch) in a bundle. Each of its
    passes runs the first variant whose conditions hold, then each `after`. The
    last variant has no conditions. A kernel that is in no plan is launched as it
    is written.

    An entry point takes the kernel's arguments. It may take more, each with an
    expression for its value in `gpuatomic.value`, or for the length of its
    scratch memory in `gpuatomic.scratch`. The runtime zeroes that memory before
    each pass, unless `gpuatomic.left_zero` promises that the pass before did.

    ```mlir
    gpuatomic.plan "sum" {
      gpuatomic.require alone(0), "the sum must overlap no other argument"
      gpuatomic.variant @sum_private when [le(cells(0), 4096)] grid [units(), 1, 1]
      gpuatomic.variant @sum_exact
      gpuatomic.after @sum_round grid [1, 1, 1] block [256, 1, 1]
    }
    ```
  }];
  let arguments = (ins StrAttr:$kernel, OptionalAttr<GPUAtomic_ExprAttr>:$passes);
  let regions = (region SizedRegion<1>:$steps);
  let assemblyFormat =
      "$kernel (`passes` custom<Expr>($passes)^)? attr-dict-with-keyword $steps";
  let hasRegionVerifier = 1;
}

def GPUAtomic_RequireOp : GPUAtomic_Op<"require", [HasParent<"PlanOp">]> {
  let summary = "Refuses a launch for which a condition is 0";
  let description = "The launch fails with the message, before anything runs.";
  let arguments = (ins GPUAtomic_ExprAttr:$condition, StrAttr:$message);
  let assemblyFormat = "custom<Expr>($condition) `,` $message attr-dict";
}

class GPUAtomic_StepOp<string mnemonic>
    : GPUAtomic_Op<mnemonic, [HasParent<"PlanOp">]> {
  dag step = (ins
    FlatSymbolRefAttr:$entry,
    OptionalAttr<GPUAtomic_Extent>:$grid,
    OptionalAttr<GPUAtomic_Extent>:$block,
    OptionalAttr<GPUAtomic_ExprAttr>:$shared_bytes);
  string stepFormat = [{
    (`grid` custom<Exprs>($grid)^)? (`block` custom<Exprs>($block)^)?
    (`shared_bytes` custom<Expr>($shared_bytes)^)? attr-dict
  }];
}

def GPUAtomic_VariantOp : GPUAtomic_StepOp<"variant"> {
  let summary = "One way to run a kernel";
  let description = "A grid or a block that is left out is the user's.";
  let arguments = !con(step, (ins OptionalAttr<GPUAtomic_Exprs>:$conditions));
  let assemblyFormat =
      "$entry (`when` custom<Exprs>($conditions)^)?" # stepFormat;
}

def GPUAtomic_AfterOp : GPUAtomic_StepOp<"after"> {
  let summary = "An entry point that runs after the variant";
  let description = "It sees the writes of every step before it.";
  let arguments = step;
  let assemblyFormat = "$entry" # stepFormat;
}

def GPUAtomic_FollowPlanOp : GPUAtomic_Op<"follow_plan"> {
  let summary = "The body of a kernel that exists only as its plan";
  let description = [{
    An exact sum has no entry point that gives the result by itself. Its kernel
    keeps this body, so that a `gpu.launch_func` can still name it. Only a bundle
    can carry such a kernel.
  }];
  let assemblyFormat = "attr-dict";
}

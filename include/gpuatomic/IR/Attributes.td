//===- Attributes.td - Enums and attributes ----------------*- tablegen -*-===//

#ifndef GPUATOMIC_IR_ATTRIBUTES_TD
#define GPUATOMIC_IR_ATTRIBUTES_TD

include "gpuatomic/IR/Dialect.td"
include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"

// Stored IR holds these by their spelling, so a case is never renamed.
class GPUAtomic_Enum<string name, string summary, list<I32EnumCase> cases>
    : I32Enum<name, summary, cases> {
  let cppNamespace = "::gpuatomic";
}

class GPUAtomic_EnumAttr<EnumInfo info, string mnemonic>
    : EnumAttr<GPUAtomic_Dialect, info, mnemonic>;

def GPUAtomic_Kind : GPUAtomic_Enum<"Kind", "what a modify computes", [
  I32EnumCase<"AddI", 0, "addi">,
  I32EnumCase<"SubI", 1, "subi">,
  I32EnumCase<"MulI", 2, "muli">,
  I32EnumCase<"AndI", 3, "andi">,
  I32EnumCase<"OrI", 4, "ori">,
  I32EnumCase<"XOrI", 5, "xori">,
  I32EnumCase<"NandI", 6, "nandi">,
  I32EnumCase<"MinS", 7, "mins">,
  I32EnumCase<"MinU", 8, "minu">,
  I32EnumCase<"MaxS", 9, "maxs">,
  I32EnumCase<"MaxU", 10, "maxu">,
  I32EnumCase<"IncWrap", 11, "inc_wrap">,
  I32EnumCase<"DecWrap", 12, "dec_wrap">,
  I32EnumCase<"SubUCond", 13, "subu_cond">,
  I32EnumCase<"SubUSat", 14, "subu_sat">,
  I32EnumCase<"AddF", 15, "addf">,
  I32EnumCase<"SubF", 16, "subf">,
  I32EnumCase<"MulF", 17, "mulf">,
  I32EnumCase<"MinimumF", 18, "minimumf">,
  I32EnumCase<"MaximumF", 19, "maximumf">,
  I32EnumCase<"MinNumF", 20, "minnumf">,
  I32EnumCase<"MaxNumF", 21, "maxnumf">,
  I32EnumCase<"Assign", 22, "assign">
]>;
def GPUAtomic_KindAttr : GPUAtomic_EnumAttr<GPUAtomic_Kind, "kind">;

def GPUAtomic_Scope : GPUAtomic_Enum<"Scope", "the threads that an op is atomic among", [
  I32EnumCase<"Subgroup", 0, "subgroup">,
  I32EnumCase<"Workgroup", 1, "workgroup">,
  I32EnumCase<"Cluster", 2, "cluster">,
  I32EnumCase<"Device", 3, "device">,
  I32EnumCase<"System", 4, "system">
]>;
def GPUAtomic_ScopeAttr : GPUAtomic_EnumAttr<GPUAtomic_Scope, "scope">;

def GPUAtomic_Order : GPUAtomic_Enum<"Order", "a memory order, as in C++", [
  I32EnumCase<"Relaxed", 0, "relaxed">,
  I32EnumCase<"Acquire", 1, "acquire">,
  I32EnumCase<"Release", 2, "release">,
  I32EnumCase<"AcqRel", 3, "acq_rel">,
  I32EnumCase<"SeqCst", 4, "seq_cst">
]>;
def GPUAtomic_OrderAttr : GPUAtomic_EnumAttr<GPUAtomic_Order, "order">;

def GPUAtomic_Space : GPUAtomic_Enum<"Space", "the memory that a location is in", [
  I32EnumCase<"Global", 0, "global">,
  I32EnumCase<"Workgroup", 1, "workgroup">,
  I32EnumCase<"Private", 2, "private">,
  I32EnumCase<"Generic", 3, "generic">,
  I32EnumCase<"Cluster", 4, "cluster">
]>;
def GPUAtomic_SpaceAttr : GPUAtomic_EnumAttr<GPUAtomic_Space, "space">;

def GPUAtomic_View : GPUAtomic_Enum<"View", "what is accessed in place of the element", [
  I32EnumCase<"Element", 0, "element">,
  I32EnumCase<"Bits", 1, "bits">,
  I32EnumCase<"Word", 2, "word">,
  I32EnumCase<"Real", 3, "real">,
  I32EnumCase<"Imag", 4, "imag">
]>;
def GPUAtomic_ViewAttr : GPUAtomic_EnumAttr<GPUAtomic_View, "view">;

def GPUAtomic_Subnormals : GPUAtomic_Enum<"Subnormals", "what a float add does with subnormals", [
  I32EnumCase<"MayFlush", 0, "may_flush">,
  I32EnumCase<"Preserve", 1, "preserve">
]>;
def GPUAtomic_SubnormalsAttr
    : GPUAtomic_EnumAttr<GPUAtomic_Subnormals, "subnormals">;

def GPUAtomic_TargetAttr : AttrDef<GPUAtomic_Dialect, "Target"> {
  let mnemonic = "target";
  let summary = "The device that the enclosed ops are lowered for";
  let description = [{
    Names a preset, then any keys of a [target file](../targets.md#target-files)
    that differ from it. Passes look for it under the name `gpuatomic.target` on
    the ops around them, and among the targets of a `gpu.module`, for which
    `gpu-module-to-binary` then makes a bundle.

    ```mlir
    gpu.module @a attributes {gpuatomic.target = #gpuatomic.target<"sm_90">} {}
    gpu.module @b [#gpuatomic.target<"level-zero", f64 = true, atomics = {int64 = "native"}>] {}
    ```

    The string may also be the JSON that `atomic-run --print-target` writes.
  }];
  let parameters = (ins StringRefParameter<"a preset's name, or JSON">:$description);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral attributeName = "gpuatomic.target";
    static TargetAttr get(::mlir::MLIRContext *context, const Target &target);
    Target getTarget() const;
  }];
}

def GPUAtomic_ExprAttr : AttrDef<GPUAtomic_Dialect, "Expr"> {
  let mnemonic = "expr";
  let summary = "A number that is computed at launch";
  let description = [{
    An [expression of a launch plan](../bundle-format.md#expressions), with each
    operation written as a call.

    ```mlir
    #gpuatomic.expr<le(cells(0), 4096)>
    ```
  }];
  let parameters = (ins StringRefParameter<"the text that a bundle holds">:$text);
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
}

#endif // GPUATOMIC_IR_ATTRIBUTES_TD

//===- Dialect.td - The gpuatomic dialect ------------------*- tablegen -*-===//

#ifndef GPUATOMIC_IR_DIALECT_TD
#define GPUATOMIC_IR_DIALECT_TD

include "mlir/IR/OpBase.td"

def GPUAtomic_Dialect : Dialect {
  let name = "gpuatomic";
  let cppNamespace = "::gpuatomic";
  let summary = "Atomic operations that compile for every GPU";
  let description = [{
    An op of this dialect says what must happen to memory, and leaves open how.
    Lowering picks a native instruction, a compare-exchange loop or a masked
    word by what the target can do.

    The location of an access is a memref with indices, or a pointer
    (`!llvm.ptr`, `!ptr.ptr`). Every access takes these clauses, in any order:

    | Clause | Meaning |
    |---|---|
    | `scope(S)` | the threads it is atomic among: `subgroup`, `workgroup`, `cluster`, `device` (default) or `system` |
    | `order(O)` | `relaxed` (default), `acquire`, `release`, `acq_rel` or `seq_cst` |
    | `volatile` | the access is never merged with another, put off or left out |
    | `space(S)` | a promise that a generic location is in `global`, `workgroup` or `private` memory; `generic` promises one of the first two, and `cluster` the workgroup memory of any workgroup in the cluster |
    | `view(V)` | what is accessed in place of the element: its `bits` as an integer, the aligned 32-bit `word` around it, or its `real` or `imag` part |
    | `aligned` | a promise that a vector's elements are adjacent, and aligned to the size of the whole vector |

    The last three are what lowering writes as it goes. Source rarely needs them.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
  let useDefaultAttributePrinterParser = 1;
  let hasOperationAttrVerify = 1;
  let hasRegionArgAttrVerify = 1;
  let hasConstantMaterializer = 1;
}

#endif // GPUATOMIC_IR_DIALECT_TD

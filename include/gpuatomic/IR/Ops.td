//===- Ops.td - The atomic operations ----------------------*- tablegen -*-===//

#ifndef GPUATOMIC_IR_OPS_TD
#define GPUATOMIC_IR_OPS_TD

include "gpuatomic/IR/Attributes.td"
include "gpuatomic/IR/Interfaces.td"
include "mlir/Dialect/Arith/IR/ArithBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class GPUAtomic_Op<string mnemonic, list<Trait> traits = []>
    : Op<GPUAtomic_Dialect, mnemonic, traits>;

def GPUAtomic_Base : Type<CPred<"::gpuatomic::isBaseType($_self)">,
                          "a ranked memref or a pointer">;
def GPUAtomic_Value : Type<CPred<"::gpuatomic::isAtomicType($_self)">,
    "i8, i16, i32, i64, index, f16, bf16, f32, f64, a vector of up to 16 of "
    "those, i1, i128, complex<f32>, complex<f64> or a pointer">;

defvar GPUAtomic_ScopeClause =
    DefaultValuedAttr<GPUAtomic_ScopeAttr, "::gpuatomic::Scope::Device">;

def GPUAtomic_VolatileClause : DefaultValuedProp<UnitProp, "false"> {
  let readFromMlirBytecode = [{
    if (::gpuatomic::BytecodeVersion::of($_reader) >= 1 &&
        ::mlir::failed($_reader.readBool($_storage)))
      return ::mlir::failure();
  }];
}

class GPUAtomic_AccessOp<string mnemonic, list<Trait> traits = []>
    : GPUAtomic_Op<mnemonic, traits # [
          GPUAtomic_AccessOpInterface,
          DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  dag location = (ins
    GPUAtomic_Base:$base,
    Variadic<Index>:$indices,
    GPUAtomic_ScopeClause:$scope,
    DefaultValuedAttr<GPUAtomic_OrderAttr, "::gpuatomic::Order::Relaxed">:$order,
    OptionalAttr<GPUAtomic_SpaceAttr>:$space,
    DefaultValuedAttr<GPUAtomic_ViewAttr, "::gpuatomic::View::Element">:$view,
    UnitAttr:$aligned,
    GPUAtomic_VolatileClause:$is_volatile);
  string locationFormat = " custom<Location>($base, $indices) ";
  string orderFormat = [{
    `scope` `(` custom<Keyword>($scope) `)`
    | `order` `(` custom<Keyword>($order) `)` | `volatile` $is_volatile
  }];
  string loweringFormat = [{
    | `space` `(` custom<Keyword>($space) `)`
    | `view` `(` custom<Keyword>($view) `)` | `aligned` $aligned
  }];
  let hasVerifier = 1;
}

def GPUAtomic_ModifyOp : GPUAtomic_AccessOp<"modify", [
    AllTypesMatch<["value", "result"]>]> {
  let summary = "Combines a value into a location, and gives the old value";
  let description = [{
    | Kind | New value of a cell `x`, for the operand `v` |
    |---|---|
    | `addi subi muli andi ori xori` | as in `arith`, wrapping |
    | `nandi` | `~(x & v)` |
    | `mins minu maxs maxu` | the signed or unsigned minimum or maximum |
    | `inc_wrap` | `x >= v ? 0 : x + 1`, unsigned |
    | `dec_wrap` | `x == 0 or x > v ? v : x - 1`, unsigned |
    | `subu_cond` | `x >= v ? x - v : x`, unsigned |
    | `subu_sat` | `x >= v ? x - v : 0`, unsigned |
    | `addf subf mulf` | rounded to nearest even |
    | `minimumf maximumf` | NaN if either is NaN; -0 is less than +0 |
    | `minnumf maxnumf` | the other if one is NaN; either zero for -0 and +0 |
    | `assign` | `v` |

    A vector is applied to consecutive elements of the last dimension, and is
    atomic element by element. A complex number is atomic as a whole, except
    that a sum of `complex<f64>` with the result unused goes part by part.

    `fastmath<reassoc>` lets the operands of a float sum or product be combined
    before they reach memory. `fastmath<nnan>` promises that no operand and no
    cell is NaN. `subnormals(preserve)` forbids an add to flush subnormals.
    `reproducible` makes a float sum exact, as `--reproducible` does.

    ```mlir
    %old = gpuatomic.modify addf %v, %m[%i, %j] fastmath<reassoc> : f32, memref<?x?xf32>
    %old = gpuatomic.modify addi %v, %p scope(workgroup) order(acq_rel) : i64, !llvm.ptr<1>
    ```
  }];
  let arguments = !con(
    (ins GPUAtomic_KindAttr:$kind, GPUAtomic_Value:$value),
    location,
    (ins DefaultValuedAttr<Arith_FastMathAttr,
                           "::mlir::arith::FastMathFlags::none">:$fastmath,
         DefaultValuedAttr<GPUAtomic_SubnormalsAttr,
                           "::gpuatomic::Subnormals::MayFlush">:$subnormals,
         UnitAttr:$reproducible));
  let results = (outs GPUAtomic_Value:$result);
  let assemblyFormat = "custom<Keyword>($kind) $value `,`" # locationFormat # "oilist(" #
    orderFormat # [{
      | `fastmath` `` $fastmath
      | `subnormals` `(` custom<Keyword>($subnormals) `)`
      | `reproducible` $reproducible
    }] # loweringFormat # ") attr-dict `:` type($value) `,` type($base)";
  let builders = [OpBuilder<(ins "Kind":$kind, "::mlir::Value":$value,
                                 "const Cell &":$cell)>];
  let extraClassDeclaration = [{
    ::mlir::Type getAccessType() { return getValue().getType(); }
    bool hasFastMath(::mlir::arith::FastMathFlags flags) {
      return ::mlir::arith::bitEnumContainsAll(getFastmath(), flags);
    }
  }];
}

def GPUAtomic_CompareExchangeOp : GPUAtomic_AccessOp<"compare_exchange", [
    AllTypesMatch<["expected", "desired", "old"]>]> {
  let summary = "Stores a value if the location holds an expected one";
  let description = [{
    The comparison is of bits, so a NaN can match and -0 does not match +0. The
    op is strong: it fails only if the bits differ.

    `failure` is the order when it fails: `relaxed`, `acquire` or `seq_cst`. It
    defaults to `order` without its release half.

    ```mlir
    %old, %ok = gpuatomic.compare_exchange %expected, %desired, %m[%i]
        order(acq_rel) failure(acquire) : i8, memref<?xi8>
    ```
  }];
  let arguments = !con(
    (ins GPUAtomic_Value:$expected, GPUAtomic_Value:$desired),
    location,
    (ins OptionalAttr<GPUAtomic_OrderAttr>:$failure));
  let results = (outs GPUAtomic_Value:$old, I1:$succeeded);
  let assemblyFormat = "$expected `,` $desired `,`" # locationFormat #
    "oilist(" # orderFormat #
    "| `failure` `(` custom<Keyword>($failure) `)`" # loweringFormat #
    ") attr-dict `:` type($expected) `,` type($base)";
  let builders = [OpBuilder<(ins "::mlir::Value":$expected,
                                 "::mlir::Value":$desired,
                                 "const Cell &":$cell)>];
  let extraClassDeclaration = [{
    ::mlir::Type getAccessType() { return getExpected().getType(); }
    /// The order on failure, whether given or derived.
    Order getFailureOrder();
  }];
}

def GPUAtomic_LoadOp : GPUAtomic_AccessOp<"load"> {
  let summary = "Reads a location atomically";
  let description = [{
    The order is `relaxed`, `acquire` or `seq_cst`.

    ```mlir
    %v = gpuatomic.load %m[%i] order(acquire) : f16, memref<?xf16>
    ```
  }];
  let arguments = location;
  let results = (outs GPUAtomic_Value:$result);
  let assemblyFormat = locationFormat # "oilist(" # orderFormat #
    loweringFormat # ") attr-dict `:` type($result) `,` type($base)";
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "const Cell &":$cell)>];
  let extraClassDeclaration = [{
    ::mlir::Type getAccessType() { return getType(); }
  }];
}

def GPUAtomic_StoreOp : GPUAtomic_AccessOp<"store"> {
  let summary = "Writes a location atomically";
  let description = [{
    The order is `relaxed`, `release` or `seq_cst`.

    ```mlir
    gpuatomic.store %v, %m[%i] order(release) : f16, memref<?xf16>
    ```
  }];
  let arguments = !con((ins GPUAtomic_Value:$value), location);
  let assemblyFormat = "$value `,`" # locationFormat # "oilist(" # orderFormat #
    loweringFormat # ") attr-dict `:` type($value) `,` type($base)";
  let builders = [OpBuilder<(ins "::mlir::Value":$value, "const Cell &":$cell)>];
  let extraClassDeclaration = [{
    ::mlir::Type getAccessType() { return getValue().getType(); }
  }];
}

def GPUAtomic_UpdateOp : GPUAtomic_AccessOp<"update", [
    SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "Applies any function to a location, and gives the old value";
  let description = [{
    The region computes the new value from the current one. It may run many
    times, so it must have no memory effects. Its result may depend on the order
    of the threads, so `reproducible`, which `--reproducible` puts on an update
    of floats, is an error.

    ```mlir
    %old = gpuatomic.update %m[%i] : f32, memref<?xf32> {
    ^bb0(%current: f32):
      %new = math.sqrt %current : f32
      gpuatomic.yield %new : f32
    }
    ```
  }];
  let arguments = !con(location, (ins UnitAttr:$reproducible));
  let results = (outs GPUAtomic_Value:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = locationFormat # "oilist(" # orderFormat #
    "| `reproducible` $reproducible" #
    loweringFormat # ") attr-dict `:` type($result) `,` type($base) $region";
  let builders = [OpBuilder<(ins "::mlir::Type":$type, "const Cell &":$cell,
      "::llvm::function_ref<::mlir::Value(::mlir::Value)>":$compute)>];
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    ::mlir::Type getAccessType() { return getType(); }
  }];
}

def GPUAtomic_YieldOp : GPUAtomic_Op<"yield", [
    Pure, Terminator, ReturnLike, HasParent<"UpdateOp">]> {
  let summary = "Gives the new value of an `update`";
  let description = "The value has the type of the enclosing `update`.";
  let arguments = (ins Optional<AnyType>:$value);
  let builders = [OpBuilder<(ins), [{}]>];
  let assemblyFormat = "attr-dict ($value^ `:` type($value))?";
}

def GPUAtomic_FenceOp : GPUAtomic_Op<"fence", [
    MemoryEffects<[MemRead, MemWrite]>]> {
  let summary = "Orders the accesses around it, in every memory";
  let description = [{
    As `atomic_thread_fence` in C++. A relaxed fence does nothing.

    ```mlir
    gpuatomic.fence scope(device) order(acq_rel)
    ```
  }];
  let arguments = (ins
    GPUAtomic_ScopeClause:$scope,
    DefaultValuedAttr<GPUAtomic_OrderAttr, "::gpuatomic::Order::Relaxed">:$order);
  let assemblyFormat = [{
    oilist(`scope` `(` custom<Keyword>($scope) `)`
          | `order` `(` custom<Keyword>($order) `)`) attr-dict
  }];
  let hasCanonicalizeMethod = 1;
}

include "gpuatomic/IR/LoweringOps.td"
include "gpuatomic/IR/PlanOps.td"

#endif // GPUATOMIC_IR_OPS_TD

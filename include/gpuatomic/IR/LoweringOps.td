//===- LoweringOps.td - What expansions are written in -----*- tablegen -*-===//
//
// The few ops that the expansions and the optimiser need, and that no upstream
// dialect has for every back end. Included by Ops.td.
//
//===----------------------------------------------------------------------===//

def GPUAtomic_AddressOp : GPUAtomic_Op<"address", [Pure]> {
  let summary = "Gives the byte address of a location";
  let description = [{
    The number tells the locations of one buffer apart, and has the location's
    alignment. Where memory has no addresses, as in a Vulkan storage buffer, it
    is the offset in the buffer.

    ```mlir
    %a = gpuatomic.address %m[%i] : memref<?xi8>
    ```
  }];
  let arguments = (ins GPUAtomic_Base:$base, Variadic<Index>:$indices);
  let results = (outs Index:$result);
  let assemblyFormat = "custom<Location>($base, $indices) attr-dict `:` type($base)";
  let hasVerifier = 1;
}

def GPUAtomic_InSpaceOp : GPUAtomic_Op<"in_space", [Pure]> {
  let summary = "Tests which memory a generic location is in";
  let description = [{
    ```mlir
    %shared = gpuatomic.in_space workgroup %p : !llvm.ptr
    ```
  }];
  let arguments = (ins GPUAtomic_SpaceAttr:$space, GPUAtomic_Base:$base);
  let results = (outs I1:$result);
  let assemblyFormat =
      "custom<Keyword>($space) $base attr-dict `:` type($base)";
  let hasFolder = 1;
  let hasVerifier = 1;
}

def GPUAtomic_Mask : AnyTypeOf<[I32, I64], "a mask with a bit for each lane">;

// These declare no effects, so that nothing moves them across control flow.

def GPUAtomic_ActiveLanesOp : GPUAtomic_Op<"active_lanes"> {
  let summary = "Gives the lanes of the subgroup that run this op together";
  let description = [{
    The result is the `lanes` operand of the ops that follow. Every one of those
    lanes must reach each such op.

    ```mlir
    %lanes = gpuatomic.active_lanes : i32
    ```
  }];
  let results = (outs GPUAtomic_Mask:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def GPUAtomic_BallotOp : GPUAtomic_Op<"ballot", [
    AllTypesMatch<["lanes", "result"]>]> {
  let summary = "Gives the lanes for which a condition holds";
  let description = [{
    ```mlir
    %odd = gpuatomic.ballot %isOdd among %lanes : i32
    ```
  }];
  let arguments = (ins I1:$condition, GPUAtomic_Mask:$lanes);
  let results = (outs GPUAtomic_Mask:$result);
  let assemblyFormat = "$condition `among` $lanes attr-dict `:` type($lanes)";
}

def GPUAtomic_ShuffleOp : GPUAtomic_Op<"shuffle", [
    AllTypesMatch<["value", "result"]>]> {
  let summary = "Reads a value from another of the active lanes";
  let description = [{
    ```mlir
    %theirs = gpuatomic.shuffle %mine from %lane among %lanes : i32
    ```
  }];
  let arguments = (ins I32:$value, I32:$lane, GPUAtomic_Mask:$lanes);
  let results = (outs I32:$result);
  let assemblyFormat =
      "$value `from` $lane `among` $lanes attr-dict `:` type($lanes)";
}

def GPUAtomic_MatchOp : GPUAtomic_Op<"match", [
    AllTypesMatch<["lanes", "result"]>]> {
  let summary = "Gives the lanes that hold the same key as this one";
  let description = [{
    Only for a target whose subgroups have `match`.

    ```mlir
    %peers = gpuatomic.match %key among %lanes : i32
    ```
  }];
  let arguments = (ins I64:$key, GPUAtomic_Mask:$lanes);
  let results = (outs GPUAtomic_Mask:$result);
  let assemblyFormat = "$key `among` $lanes attr-dict `:` type($lanes)";
}

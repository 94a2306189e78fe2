//===- Interfaces.td - What the atomic accesses share ------*- tablegen -*-===//

#ifndef GPUATOMIC_IR_INTERFACES_TD
#define GPUATOMIC_IR_INTERFACES_TD

include "mlir/IR/OpBase.td"

def GPUAtomic_AccessOpInterface : OpInterface<"AccessOp"> {
  let cppNamespace = "::gpuatomic";
  let description = "An atomic access to one location.";
  let methods = [
    InterfaceMethod<"The memref or pointer.", "::mlir::Value", "getBase">,
    InterfaceMethod<"The operand that holds the base.", "::mlir::OpOperand &",
                    "getBaseMutable">,
    InterfaceMethod<"Empty for a pointer.", "::mlir::OperandRange", "getIndices">,
    InterfaceMethod<"The type that is read or written.", "::mlir::Type",
                    "getAccessType">,
    InterfaceMethod<"", "::gpuatomic::Scope", "getScope">,
    InterfaceMethod<"", "void", "setScope", (ins "::gpuatomic::Scope":$scope)>,
    InterfaceMethod<"", "::gpuatomic::Order", "getOrder">,
    InterfaceMethod<"", "void", "setOrder", (ins "::gpuatomic::Order":$order)>,
    InterfaceMethod<"", "std::optional<::gpuatomic::Space>", "getSpace">,
    InterfaceMethod<"", "void", "setSpace",
                    (ins "std::optional<::gpuatomic::Space>":$space)>,
    InterfaceMethod<"", "::gpuatomic::View", "getView">,
    InterfaceMethod<"", "void", "setView", (ins "::gpuatomic::View":$view)>,
    InterfaceMethod<"", "bool", "getAligned">,
    InterfaceMethod<"", "void", "setAligned", (ins "bool":$aligned)>,
    InterfaceMethod<"", "bool", "getIsVolatile">,
  ];
}

#endif // GPUATOMIC_IR_INTERFACES_TD

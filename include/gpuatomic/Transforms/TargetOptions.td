//===- TargetOptions.td - Passes that need a target --------*- tablegen -*-===//

#ifndef GPUATOMIC_TRANSFORMS_TARGETOPTIONS_TD
#define GPUATOMIC_TRANSFORMS_TARGETOPTIONS_TD

include "mlir/Pass/PassBase.td"

class TargetPass<string name, string operation = ""> : Pass<name, operation> {
  list<Option> targetOptions = [
    Option<"targetName", "target", "std::string", [{""}],
           "A preset or a JSON file; by default, what the IR's attributes say">,
    Option<"atomics", "atomics", "std::string", [{""}],
           "Replaces the target's optional atomic instructions">,
  ];
  let options = targetOptions;
}

// What the expansions and the optimiser build with.
defvar expansionDialects = [
  "gpuatomic::GPUAtomicDialect", "mlir::arith::ArithDialect",
  "mlir::complex::ComplexDialect", "mlir::gpu::GPUDialect",
  "mlir::LLVM::LLVMDialect", "mlir::math::MathDialect",
  "mlir::memref::MemRefDialect", "mlir::scf::SCFDialect",
  "mlir::vector::VectorDialect"];
defvar privatizationDialects = expansionDialects # ["mlir::spirv::SPIRVDialect"];

#endif // GPUATOMIC_TRANSFORMS_TARGETOPTIONS_TD

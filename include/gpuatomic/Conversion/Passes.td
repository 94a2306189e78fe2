//===- Passes.td - Conversions into and out of gpuatomic ---*- tablegen -*-===//

#ifndef GPUATOMIC_CONVERSION_PASSES_TD
#define GPUATOMIC_CONVERSION_PASSES_TD

include "gpuatomic/Transforms/TargetOptions.td"

def ConvertMemRefToGPUAtomicPass : Pass<"convert-memref-to-gpuatomic"> {
  let summary = "Raises the atomics of the memref dialect";
  let description = [{
    `memref.atomic_rmw` becomes `gpuatomic.modify`, and
    `memref.generic_atomic_rmw` becomes `gpuatomic.update`. Both are `acq_rel`
    at device scope.
  }];
  let dependentDialects = ["gpuatomic::GPUAtomicDialect"];
}

def ConvertLLVMToGPUAtomicPass
    : Pass<"convert-llvm-to-gpuatomic", "mlir::gpu::GPUModuleOp"> {
  let summary = "Raises the atomics and fences of the llvm and ptr dialects";
  let description = [{
    Each keeps its order, its sync scope and `volatile`. One that is not aligned
    to its size, or has more than 128 bits, is an error.
  }];
  let dependentDialects = expansionDialects;
}

def ConvertMemRefToPointersPass
    : Pass<"convert-memref-to-pointers", "mlir::gpu::GPUModuleOp"> {
  let summary = "Replaces memrefs by pointers, sizes and strides";
  let description = [{
    Accepts prepared kernels. Afterwards every location is an `!llvm.ptr`, and
    memory is reached through `llvm.load`, `llvm.store` and `llvm.getelementptr`.
    A kernel takes each memref as a pointer to its first element, then its
    dynamic sizes, then the dynamic strides of its layout. Workgroup arrays and
    globals are aligned, and padded to whole words.
  }];
  let dependentDialects = expansionDialects;
}

def ConvertGPUAtomicToLLVMPass
    : TargetPass<"convert-gpuatomic-to-llvm", "mlir::gpu::GPUModuleOp"> {
  let summary = "Converts functions to the llvm dialect, for a SPIR back end";
  let description = [{
    Accepts `func.func`s of legal ops on pointers, with no `scf` left and with
    SPIR's address spaces. A relaxed update within a device becomes one of LLVM's
    atomic instructions, and every other op a `__spirv_*` built-in. For PTX there
    is `convert-gpuatomic-to-nvvm`.
  }];
  let dependentDialects = ["mlir::LLVM::LLVMDialect"];
}

def ConvertGPUAtomicToNVVMPass : TargetPass<"convert-gpuatomic-to-nvvm"> {
  let summary = "Spells gpuatomic ops as PTX";
  let description = [{
    Expands what the target lacks, then writes each op as inline PTX with its
    scope and order, which LLVM 22 drops from `atomicrmw`. Other ops are left
    for upstream's conversions.
  }];
  let dependentDialects = expansionDialects;
}

def ConvertGPUAtomicToSPIRVPass
    : TargetPass<"convert-gpuatomic-to-spirv", "mlir::ModuleOp"> {
  let summary = "Converts each gpu.module to a spirv.module";
  let description = [{
    Accepts kernels whose locations are pointers, as
    `convert-memref-to-pointers` leaves them. Gives the Kernel flavour for Level
    Zero and the Shader flavour, with buffer device addresses, for Vulkan. The
    version and capabilities are settled on the binary, not here.
  }];
  let options = targetOptions # [
    Option<"placeholders", "placeholders", "bool", "false",
           "Write the instructions that the spirv dialect lacks as calls that "
           "finalizeSPIRV replaces">,
  ];
  let dependentDialects = expansionDialects # [
    "mlir::func::FuncDialect", "mlir::spirv::SPIRVDialect"];
}

#endif // GPUATOMIC_CONVERSION_PASSES_TD

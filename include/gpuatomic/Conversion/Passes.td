//===- Passes.td - Conversions into and out of gpuatomic ---*- tablegen -*-===//

#ifndef GPUATOMIC_CONVERSION_PASSES_TD
#define GPUATOMIC_CONVERSION_PASSES_TD

include "gpuatomic/Transforms/TargetOptions.td"

def ConvertMemRefToGPUAtomicPass : Pass<"convert-memref-to-gpuatomic"> {
  let summary = "Raises the atomics of the memref dialect";
  let description = [{
    `memref.atomic_rmw` becomes `gpuatomic.modify`, and
    `memref.generic_atomic_rmw` becomes `gpuatomic.update`. Both are `acq_rel`
    at device scope. The unit attributes `gpuatomic.relaxed`,
    `gpuatomic.reassociate` and `gpuatomic.reproducible` do for one op what the
    flags of `atomic-compile` do for all. In a module with kernels or launches,
    the host's atomics are left alone.
  }];
  let dependentDialects = ["gpuatomic::GPUAtomicDialect"];
}

def ConvertLLVMToGPUAtomicPass
    : Pass<"convert-llvm-to-gpuatomic", "mlir::gpu::GPUModuleOp"> {
  let summary = "Raises the atomics and fences of the llvm and ptr dialects";
  let description = [{
    Each keeps its order, its sync scope and `volatile`. One that is not aligned
    to its size, or has more than 128 bits, is an error. A field that is read from a
    memref's descriptor becomes the `memref` op that gives it.
  }];
  let dependentDialects = expansionDialects;
}

def ConvertMemRefToPointersPass : Pass<"convert-memref-to-pointers"> {
  let summary = "Replaces memrefs by pointers, sizes and strides";
  let description = [{
    Accepts prepared kernels. Afterwards every location is an `!llvm.ptr`, and
    memory is reached through `llvm.load`, `llvm.store` and `llvm.getelementptr`.
    A kernel takes each memref as a pointer to its first element, then its
    dynamic sizes, then the dynamic strides of its layout. Workgroup arrays and
    globals are aligned, and padded to whole words. Run on the module around the
    kernels, it gives each `gpu.launch_func` the same arguments.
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
    version and capabilities are settled on the binary, not here. A module whose
    kernels are launched stays, with the `spirv.module` in it and an empty
    function for each kernel, as upstream leaves it.
  }];
  let options = targetOptions # [
    Option<"placeholders", "placeholders", "bool", "false",
           "Write the instructions that the spirv dialect lacks as calls that "
           "finalizeSPIRV replaces">,
  ];
  let dependentDialects = expansionDialects # [
    "mlir::func::FuncDialect", "mlir::spirv::SPIRVDialect"];
}

def ConvertGPUAtomicToUpstreamPass
    : TargetPass<"convert-gpuatomic-to-upstream"> {
  let summary = "Spells gpuatomic ops for upstream's SPIR-V and XeVM pipelines";
  let description = [{
    Expands what the target lacks, and leaves signatures and every other op as
    they are. Under a `spirv.target_env` for kernels it writes `spirv` ops, which
    `convert-gpu-to-spirv` passes on. Otherwise it writes `llvm` ops, for
    `gpu-lower-to-xevm-pipeline`.
  }];
  let dependentDialects = expansionDialects # ["mlir::spirv::SPIRVDialect"];
}

def ConvertGPUToSPIRVWithAtomicsPass
    : TargetPass<"convert-gpu-to-spirv-with-atomics", "mlir::ModuleOp"> {
  let summary = "Upstream's convert-gpu-to-spirv, with gpuatomic's patterns";
  let description = [{
    Takes that pass's place, and keeps its types and its ABI. A shader needs it,
    since a shader has no addresses through which an earlier pass could reach a
    buffer. It also runs `spirv-lower-abi-attrs`, and declares the whole
    environment, which `spirv-update-vce` would get wrong for atomics.
  }];
  let options = targetOptions # [
    Option<"use64bitIndex", "use-64bit-index", "bool", "false",
           "Convert index to 64 bits">,
  ];
  let dependentDialects = expansionDialects # [
    "mlir::func::FuncDialect", "mlir::spirv::SPIRVDialect"];
}

#endif // GPUATOMIC_CONVERSION_PASSES_TD

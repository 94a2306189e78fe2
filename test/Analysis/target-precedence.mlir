// A pass's option comes first, then gpuatomic.target, then upstream's attributes.

// RUN: atomic-opt %s --gpuatomic-explain 2>&1 | FileCheck %s --check-prefix=ATTRIBUTE
// RUN: atomic-opt %s --gpuatomic-explain=target=vulkan 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: atomic-opt %s --gpuatomic-explain=atomics=none 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not atomic-opt %s --gpuatomic-explain=target=sm_9 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: not atomic-opt %examples/sum.mlir --gpuatomic-legalize 2>&1 | FileCheck %s --check-prefix=MISSING

// ATTRIBUTE: sm_80 has add.f32.global
// OPTION: vulkan has no add.f32.global
// NONE: has no add.f32.global
// UNKNOWN: error: {{.*}}'sm_9'
// MISSING: error: no target is named
module attributes {gpuatomic.target = #gpuatomic.target<"sm_80">} {
  gpu.module @kernels [#nvvm.target<chip = "sm_60">] {
    func.func @f(%v: f32, %p: !llvm.ptr<1>) {
      %0 = gpuatomic.modify addf %v, %p : f32, !llvm.ptr<1>
      return
    }
  }
}

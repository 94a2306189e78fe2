// RUN: atomic-compile %s --target sm_90 -o %t 2>&1 | count 0
// RUN: atomic-compile %s --target sm_90 --explain --require-native -o %t 2>&1 | FileCheck %s --check-prefix=EXPLAIN
// RUN: not atomic-compile %s --target level-zero --require-native -o %t 2>&1 | FileCheck %s --check-prefix=LOOP
// RUN: not atomic-compile %s --target intel-xe-lp --require-native -o %t 2>&1 | FileCheck %s --check-prefix=DRIVER

gpu.module @kernels {
  gpu.func @add(%total: memref<f32>, %v: f32) kernel {
    // EXPLAIN: .mlir:[[@LINE+3]]:12: remark: addf f32, global: native add
    // LOOP: .mlir:[[@LINE+2]]:12: error: addf on f32 needs a loop, which --require-native forbids: level-zero has no add.f32.global
    // DRIVER: .mlir:[[@LINE+1]]:12: error: {{.*}} the driver of intel-xe-lp expands add.f32.global
    %old = gpuatomic.modify addf %v, %total[] : f32, memref<f32>
    gpu.return
  }
}

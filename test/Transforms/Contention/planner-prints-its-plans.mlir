// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --debug-planner -o /dev/null 2>&1 | FileCheck %s
// RUN: atomic-compile %s --target sm_90 --debug-planner -o %t 2>&1 | FileCheck %s --check-prefix=VARIANT
// RUN: atomic-compile %s --target sm_90 -o %t 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET

// CHECK: plan in place: {{[0-9]+}} ops, 0 loops
// CHECK-NEXT: grid: folded
// CHECK-NEXT: table 0: {{.*}} cache slots
// CHECK-NEXT: site 0: runs 1 times, stride unknown. Threads may share an address
// VARIANT: plan _private:
// VARIANT-NEXT: grid: new workgroups
// QUIET-NOT: plan
gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xi32>) kernel {
    %one = arith.constant 1 : i32
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xi32>
    %bin = arith.index_cast %key : i32 to index
    %old = gpuatomic.modify addi %one, %bins[%bin] : i32, memref<?xi32>
    gpu.return
  }
}

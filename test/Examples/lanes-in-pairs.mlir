// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// Lanes in pairs
// Two lanes whose cells are [the halves of one word](optimisations.md#lanes-in-pairs) issue one vector
// atomic.

gpu.module @kernels {
  gpu.func @add(%out: memref<?xf16>, %v: f16) kernel {
    %i = gpu.global_id x
    %old = gpuatomic.modify addf %v, %out[%i] : f16, memref<?xf16>
    gpu.return
  }
}

// CHECK:         gpu.func @add(%[[OUT:[a-z0-9_]+]]: memref<?xf16>, %[[V:[a-z0-9_]+]]: f16)
// CHECK:           %[[ADDRESS:.*]] = gpuatomic.address %[[OUT]][%[[I:[a-z0-9_]+]]]
// CHECK:           %[[OTHER_HALF:.*]] = arith.xori %[[ADDRESS]], %c2
// CHECK:           %[[IS_PAIRED:.*]] = arith.cmpi eq, %{{.*}}, %[[OTHER_HALF]]
// CHECK:           scf.if %[[IS_PAIRED]]
// CHECK-NEXT:        scf.if
// CHECK-NEXT:          %[[BOTH:.*]] = vector.from_elements %[[V]],
// CHECK-NEXT:          gpuatomic.modify addf %[[BOTH]], %[[OUT]][%[[I]]]
// CHECK:           } else {
// CHECK-NEXT:        gpuatomic.modify addf %[[V]], %[[OUT]][%[[I]]]

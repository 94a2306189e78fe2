// RUN: atomic-opt %s --gpuatomic-pack-loops=target=sm_90 --canonicalize --cse | FileCheck %s

// Vector atomics in a loop
// [Eight iterations share one atomic](optimisations.md#vector-atomics-in-a-loop).

gpu.module @kernels {
  gpu.func @row(%out: memref<?xf16>, %v: f16, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %out[%i] : f16, memref<?xf16>
    }
    gpu.return
  }
}

// CHECK:         gpu.func @row(%[[OUT:[a-z0-9_]+]]: memref<?xf16>, %[[V:[a-z0-9_]+]]: f16, %[[N:[a-z0-9_]+]]: index)
// CHECK:           scf.for %[[I:[a-z0-9_]+]] = %c0 to %[[END:[a-z0-9_]+]] step %c8
// CHECK:             gpuatomic.address %[[OUT]][%[[I]]]
// If that is aligned. The scalar fallback is not shown.
// CHECK:             scf.if {{.*}}
// CHECK:               %[[EIGHT:.*]] = vector.broadcast %[[V]]
// CHECK:               gpuatomic.modify addf %[[EIGHT]], %[[OUT]][%[[I]]] aligned : vector<8xf16>
// CHECK:           scf.for %[[J:[a-z0-9_]+]] = %[[END]] to %[[N]] step %c1
// CHECK-NEXT:        gpuatomic.modify addf %[[V]], %[[OUT]][%[[J]]] : f16

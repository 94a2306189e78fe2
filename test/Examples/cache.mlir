// RUN: atomic-opt %s --gpuatomic-optimize-kernels=target=sm_90 --canonicalize --cse | FileCheck %s

// A cache
// A key beyond the window tries the table's cache. The subgroup counts its first hits, and
// [drops the cache](optimisations.md#dropping-a-cache-at-run-time) if they are few.

gpu.module @kernels {
  gpu.func @histogram(%bins: memref<?xi32>, %keys: memref<?xindex>, %weight: i32) kernel {
    %i = gpu.global_id x
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = gpuatomic.modify addi %weight, %bins[%key] : i32, memref<?xi32>
    gpu.return
  }
}

// CHECK:         gpu.func @histogram(%[[BINS:[a-z0-9_]+]]: memref<?xi32>, {{.*}}, %[[WEIGHT:[a-z0-9_]+]]: i32){{.*}}
// The slot is a hash of the key.
// CHECK:           %[[OWNER:.*]] = gpuatomic.load %[[OWNERS:[a-z0-9_]+]][%[[SLOT:[a-z0-9_]+]]] scope(workgroup)
// CHECK:           %[[IS_FREE:.*]] = arith.cmpi slt, %[[OWNER]], %c0_i32
// CHECK:           scf.if %[[IS_FREE]]
// CHECK:             gpuatomic.compare_exchange %[[OWNER]], %[[KEY:[a-z0-9_]+]], %[[OWNERS]][%[[SLOT]]] scope(workgroup)
// While the subgroup is still sampling.
// CHECK:           scf.if {{.*}}
// CHECK:             %[[HITS:.*]] = gpuatomic.ballot {{.*}}
// CHECK:             math.ctpop %[[HITS]]
// If the slot holds this key.
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addi %[[WEIGHT]], %[[PARTIALS:[a-z0-9_]+]][%[[SLOT]]] scope(workgroup)
// If it holds another.
// CHECK:           scf.if {{.*}}
// CHECK:             gpuatomic.modify addi %[[WEIGHT]], %[[BINS]][{{.*}}]

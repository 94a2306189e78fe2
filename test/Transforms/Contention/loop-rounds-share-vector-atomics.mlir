// RUN: atomic-opt %s --gpuatomic-pack-loops=target=sm_90 | FileCheck %s -DWIDTH=8
// RUN: atomic-opt %s --gpuatomic-pack-loops=target=sm_70 | FileCheck %s -DWIDTH=2
// RUN: atomic-opt %s --gpuatomic-pack-loops=target=intel-xe-hpc | FileCheck %s --check-prefix=ABSENT

// ABSENT: gpu.module
// ABSENT-NOT: vector<
gpu.module @kernels {
  // CHECK: scf.for %{{.*}} to %[[END:.*]] step %c[[WIDTH]]
  // CHECK:   gpuatomic.modify addf {{.*}} : vector<[[WIDTH]]xf16>
  // CHECK: scf.for %{{.*}} = %[[END]] to %arg2
  // CHECK-NEXT: gpuatomic.modify addf {{.*}} : f16
  gpu.func @row(%out: memref<?xf16>, %v: f16, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %i = %c0 to %n step %c1 {
      %old = gpuatomic.modify addf %v, %out[%i] : f16, memref<?xf16>
    }
    gpu.return
  }
}

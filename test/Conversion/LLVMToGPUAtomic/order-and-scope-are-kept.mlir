// RUN: atomic-opt %s --pass-pipeline='builtin.module(gpu.module(convert-llvm-to-gpuatomic))' \
// RUN:   | FileCheck %s
// RUN: not atomic-compile %s --target sm_90 --reproducible -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=EXACT

gpu.module @kernels {
  gpu.func @raised(%p: !llvm.ptr<1>, %v: f32, %n: i32) kernel {
    // CHECK: gpuatomic.modify addf {{.*}} order(acq_rel) : f32
    // EXACT: :[[@LINE+1]]:{{.*}} error: addf on 'f32' cannot be made reproducible
    %0 = llvm.atomicrmw fadd %p, %v syncscope("device") acq_rel : !llvm.ptr<1>, f32
    // CHECK: gpuatomic.modify andi {{.*}} scope(cluster) volatile : i32
    %1 = llvm.atomicrmw volatile _and %p, %n syncscope("cluster") monotonic : !llvm.ptr<1>, i32
    // CHECK: gpuatomic.compare_exchange {{.*}} scope(system) order(seq_cst) failure(acquire)
    %2 = llvm.cmpxchg %p, %n, %n seq_cst acquire : !llvm.ptr<1>, i32
    // CHECK: gpuatomic.load {{.*}} scope(workgroup) order(acquire)
    %3 = llvm.load %p atomic syncscope("block") acquire {alignment = 4} : !llvm.ptr<1> -> i32
    // CHECK: gpuatomic.store {{.*}} scope(system) : i32
    llvm.store %3, %p atomic unordered {alignment = 4} : i32, !llvm.ptr<1>
    // CHECK: gpuatomic.fence order(release)
    llvm.fence syncscope("agent") release
    gpu.return
  }
}

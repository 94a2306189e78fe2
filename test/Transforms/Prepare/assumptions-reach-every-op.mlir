// RUN: atomic-opt %s --gpuatomic-assume='reassociate assume-relaxed reproducible' | FileCheck %s

// CHECK:      addf %arg0, %arg2 scope(workgroup) fastmath<reassoc> reproducible : f32
// CHECK-NEXT: maxnumf %arg0, %arg2 : f32
// CHECK-NEXT: compare_exchange %arg1, %arg1, %arg2 : i32
// CHECK-NEXT: gpuatomic.fence order(acq_rel)
func.func @assume(%x: f32, %n: i32, %p: !llvm.ptr<1>) {
  %0 = gpuatomic.modify addf %x, %p scope(workgroup) order(seq_cst) : f32, !llvm.ptr<1>
  %1 = gpuatomic.modify maxnumf %x, %p order(release) : f32, !llvm.ptr<1>
  %2:2 = gpuatomic.compare_exchange %n, %n, %p order(acq_rel) failure(acquire) : i32, !llvm.ptr<1>
  gpuatomic.fence order(acq_rel)
  return
}

// RUN: atomic-opt %s --gpuatomic-legalize=target=intel-xe-hpc | FileCheck %s

// CHECK-LABEL: @native
// CHECK-NEXT: gpuatomic.modify addf %arg0, %arg2 scope(workgroup) order(acq_rel) : f64
// CHECK-NEXT: gpuatomic.modify maxu %arg1, %arg2 order(seq_cst) : i64
// CHECK-NEXT: gpuatomic.modify minnumf
// CHECK-NEXT: return
func.func @native(%x: f64, %n: i64, %p: !llvm.ptr<1>, %y: f32) {
  %0 = gpuatomic.modify addf %x, %p scope(workgroup) order(acq_rel) : f64, !llvm.ptr<1>
  %1 = gpuatomic.modify maxu %n, %p order(seq_cst) : i64, !llvm.ptr<1>
  %2 = gpuatomic.modify minnumf %y, %p : f32, !llvm.ptr<1>
  return
}

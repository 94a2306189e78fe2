// RUN: atomic-opt %s --gpuatomic-legalize=target=level-zero | FileCheck %s --implicit-check-not='order(' --implicit-check-not=scf.if

// An ordered op writes even an unchanged value, for an acquire to pair with.
// CHECK: gpuatomic.fence scope(workgroup) order(release)
// CHECK: scf.while
// CHECK:   gpuatomic.compare_exchange
// CHECK:   scf.yield
// CHECK: gpuatomic.fence scope(workgroup) order(acquire)
func.func @multiply(%v: i32, %p: !llvm.ptr<1>) {
  %old = gpuatomic.modify muli %v, %p scope(workgroup) order(acq_rel) : i32, !llvm.ptr<1>
  return
}

// RUN: atomic-opt %s --gpuatomic-check-support=target=intel-xe2 --verify-diagnostics
// RUN: atomic-opt %s --gpuatomic-check-support=target=sm_90 2>&1 | FileCheck %s

// CHECK-NOT: warning:
func.func @publish(%flag: !llvm.ptr<1>, %one: i32) {
  // expected-warning @below {{the driver of intel-xe2 fences only the device}}
  gpuatomic.store %one, %flag scope(system) order(release) : i32, !llvm.ptr<1>
  // expected-warning @below {{this fence at system scope orders nothing for the host}}
  gpuatomic.fence scope(system) order(acquire)
  gpuatomic.store %one, %flag scope(device) order(release) : i32, !llvm.ptr<1>
  gpuatomic.store %one, %flag scope(system) : i32, !llvm.ptr<1>
  return
}
